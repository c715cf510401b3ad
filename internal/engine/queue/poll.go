package queue

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"math"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// A poll takes no further task once it holds this many, or this much.
const maxTasksPerPoll, maxBytesPerPoll = 1000, 64 << 20

// eagerPollBytes is how much of a poll is rendered before its reply begins. It holds a full poll of small tasks.
const eagerPollBytes = 4 << 20

// maxHold is how long claimed tasks, whose leases are running, may wait for a slow result in the same request.
const maxHold = 500 * time.Millisecond

// Poll asks for work: up to Count tasks in all, of types that are distinct.
type Poll struct {
	TaskTypes        []string
	Domain, WorkerID string
	Count            int
	Timeout          time.Duration
}

// Delivery is the answer to a poll. It may hold no tasks.
type Delivery struct {
	Tasks []model.Raw
	// More, if not nil, yields further tasks, which are rendered as they are sent. Range over it once, or else call Release.
	More iter.Seq[[]model.Raw]
	// Release, if not nil, returns the tasks to their queue. Call it only if no byte of the reply was sent.
	Release func()
}

// Poll claims up to Count tasks, waiting at most Timeout for the first. It stops waiting when ctx ends.
// A drained worker's poll waits like any other, and gets nothing.
func (qs *Queues) Poll(ctx context.Context, poll Poll) (*Delivery, error) {
	for until := qs.clock.Now() + poll.Timeout.Milliseconds(); ; {
		delivery, err := qs.pollOnce(ctx, poll)
		if !errors.Is(err, errDrained) {
			return delivery, err
		}
		if poll.Timeout = qs.sitOut(ctx, until); poll.Timeout <= 0 {
			return delivery, nil
		}
	}
}

func (qs *Queues) pollOnce(ctx context.Context, poll Poll) (*Delivery, error) {
	claims, err := qs.claimsOf(ctx, poll)
	if err != nil || poll.Count < 1 || len(claims) == 0 {
		return &Delivery{}, err
	}
	tasks, err := qs.claim(ctx, nil, poll.Timeout, func() *waitingPoll { return qs.enter(poll, claims, false) })
	if err != nil {
		qs.count(poll, nil)
		return &Delivery{}, err
	}
	delivery, allParked, err := qs.handOut(poll, tasks)
	if allParked {
		return qs.pollOnce(ctx, poll)
	}
	return delivery, err
}

// PollDuring is a poll that lasts for as long as it takes a worker's results to be applied, which it waits for.
// Its claims join their transactions, so it gets the tasks that they lead to. applied fires once.
func (qs *Queues) PollDuring(ctx context.Context, poll Poll, apply func() (applied <-chan struct{})) (*Delivery, error) {
	claims, err := qs.claimsOf(ctx, poll)
	if err != nil || poll.Count < 1 || len(claims) == 0 || qs.intake.Err() != nil {
		qs.clock.Wait(context.Background(), apply(), 0)
		return &Delivery{}, unlessDrained(err)
	}
	p := qs.enter(poll, claims, true)
	applied := apply()
	if !qs.clock.Wait(ctx, applied, maxHold) {
		qs.Release(qs.leave(p, true)...)
		qs.clock.Wait(context.Background(), applied, 0)
		return qs.Poll(ctx, poll)
	}
	delivery, _, err := qs.handOut(poll, qs.leave(p, ctx.Err() != nil))
	return delivery, cmp.Or(err, unlessDrained(p.err))
}

// claimsOf notes a poll in the log, and returns a claim for each of its queues.
// A drained worker's is kept out of the log, which says where tasks would be taken.
func (qs *Queues) claimsOf(ctx context.Context, poll Poll) ([]store.Claim, error) {
	for _, taskType := range poll.TaskTypes {
		if err := validate.Storable("the task type", taskType, "the domain", poll.Domain, "the worker id", poll.WorkerID); err != nil {
			return nil, err
		}
	}
	qs.host.Polling(poll)
	if err := qs.refuseDrained(ctx, poll.WorkerID); err != nil {
		return nil, err
	}
	claims, now := make([]store.Claim, len(poll.TaskTypes)), qs.clock.Now()
	for i, taskType := range poll.TaskTypes {
		qs.log.note(store.Poll{TaskType: taskType, Domain: poll.Domain, WorkerID: poll.WorkerID, Time: now}, qs.waiting.wake)
		claims[i] = store.Claim{Queue: decider.QueueName(taskType, poll.Domain), TaskType: taskType, WorkerID: poll.WorkerID, Drainable: poll.WorkerID != ""}
	}
	return claims, nil
}

// enter has a worker's poll wait.
func (qs *Queues) enter(poll Poll, claims []store.Claim, reporting bool) *waitingPoll {
	p := newPoll(min(poll.Count, maxTasksPerPoll), recheckMillis, claims...)
	p.reporting = reporting
	var keepUntil int64
	if reporting || len(claims) > 1 {
		keepUntil = qs.clock.Now() + keepMillis
	}
	qs.waiting.add(p, qs.deaf(), keepUntil)
	return p
}

func (qs *Queues) deaf() bool { return qs.waiting.shared && !qs.store.Hears() }

// leave ends a poll's wait, and returns its sound tasks.
func (qs *Queues) leave(p *waitingPoll, abandoned bool) []*state.Task {
	qs.waiting.leave(p, abandoned, qs.clock.Now())
	qs.clock.Wait(context.Background(), p.done, 0)
	return qs.withoutDamaged(p.tasks)
}

// count tells the host what a poll has got of each type.
func (qs *Queues) count(poll Poll, tasks []*state.Task) {
	for _, taskType := range poll.TaskTypes {
		got := 0
		for _, t := range tasks {
			if t.Type == taskType {
				got++
			}
		}
		qs.host.Polled(taskType, got)
	}
}

// handOut begins to render what a poll has claimed.
func (qs *Queues) handOut(poll Poll, tasks []*state.Task) (delivery *Delivery, allParked bool, err error) {
	qs.count(poll, tasks)
	if len(tasks) == 0 {
		return &Delivery{}, false, nil
	}
	h := &handout{queues: qs, waiting: tasks}
	first, handed, err := h.next()
	if len(handed) == 0 && !errors.Is(err, fault.ErrNotFound) { // what is not found has moved on since the claim
		return &Delivery{}, err == nil, err
	}
	delivery = &Delivery{Tasks: first, Release: func() { qs.Release(append(handed, h.waiting...)...) }}
	if len(h.waiting) > 0 {
		delivery.More = h.rest
	}
	return delivery, false, nil
}

// handout renders the tasks of one claim, a few at a time.
type handout struct {
	queues  *Queues
	waiting []*state.Task
	bytes   int
}

// next renders tasks until it has eagerPollBytes. It parks or else releases any that fails, and returns why it last released one.
func (h *handout) next() (rendered []model.Raw, handed []*state.Task, err error) {
	for enough := h.bytes + eagerPollBytes; len(h.waiting) > 0 && h.bytes < enough; h.waiting = h.waiting[1:] {
		t := h.waiting[0]
		task, failure := h.queues.host.Render(t)
		if failure != nil {
			if !h.queues.park(t, failure) {
				h.queues.Release(t)
				err = failure
			}
			continue
		}
		h.bytes += len(task)
		rendered, handed = append(rendered, task), append(handed, t)
	}
	h.queues.host.Claimed(handed)
	return rendered, handed, err
}

// rest yields the tasks that still wait, and releases those that it does not reach.
func (h *handout) rest(yield func([]model.Raw) bool) {
	defer func() { h.queues.Release(h.waiting...) }()
	for len(h.waiting) > 0 && h.bytes < maxBytesPerPoll {
		if rendered, _, _ := h.next(); !yield(rendered) {
			return
		}
	}
}

// Claim waits for tasks on one of the server's own queues. Unless it passes over some keys, it goes on waiting past
// the timeout for as long as the host is calm, and meanwhile does not look in the store.
func (qs *Queues) Claim(ctx context.Context, claim store.Claim, timeout time.Duration) ([]*state.Task, error) {
	calm, recheck := qs.host.Calm(), int64(ownRecheckMillis)
	switch {
	case calm.Err() != nil || len(claim.Except) > 0:
		calm = nil
	case qs.waiting.shared:
		// The caller's next claim takes the place of the recheck.
		timeout, recheck = min(timeout, ownRecheckMillis*time.Millisecond), math.MaxInt32
	}
	return qs.claim(ctx, calm, timeout, func() *waitingPoll {
		p := newPoll(claim.Count, recheck, claim)
		qs.waiting.add(p, calm != nil || qs.deaf(), 0)
		return p
	})
}

// claim waits for the tasks of the poll that enter adds. It looks at least once, however short the timeout.
// It waits past that while calm, which may be nil, lasts.
func (qs *Queues) claim(ctx, calm context.Context, timeout time.Duration, enter func() *waitingPoll) ([]*state.Task, error) {
	for qs.intake.Err() == nil { // a draining node has no work to give
		p := enter()
		var sound []*state.Task
		if timeout > 0 && qs.clock.Wait(ctx, p.done, timeout) || calm != nil && ctx.Err() == nil && qs.clock.Wait(calm, p.done, 0) {
			sound = qs.withoutDamaged(p.tasks)
		} else {
			sound = qs.leave(p, ctx.Err() != nil)
		}
		if len(sound) > 0 || len(p.tasks) == 0 {
			return sound, p.err
		}
	}
	return nil, nil
}

// withoutDamaged parks the claimed attempts that could not be read, and returns the rest.
func (qs *Queues) withoutDamaged(claimed []*state.Task) []*state.Task {
	return slices.DeleteFunc(slices.Clone(claimed), func(t *state.Task) bool {
		if t.Damaged() {
			qs.park(t, errors.New(t.Reason))
		}
		return t.Damaged()
	})
}

// park sets an attempt aside, which frees its place under a concurrency limit.
func (qs *Queues) park(t *state.Task, cause error) bool {
	defer qs.announceRoom()
	return qs.host.Park(t, cause)
}

// announceRoom has the polls of every node look again at work that a limit held back.
func (qs *Queues) announceRoom() {
	qs.Heard(limitsTopic)
	qs.store.Announce([]string{limitsTopic})
}

// Release returns claimed tasks that no worker has seen to their queues.
func (qs *Queues) Release(tasks ...*state.Task) {
	for _, t := range tasks {
		qs.host.GiveBack(&decider.Release{Claim: t})
	}
}
