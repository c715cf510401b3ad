package queue

import (
	"context"
	"errors"
	"iter"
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

// Poll asks for work.
type Poll struct {
	TaskType, Domain, WorkerID string
	Count                      int
	Timeout                    time.Duration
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
func (qs *Queues) Poll(ctx context.Context, poll Poll) (*Delivery, error) {
	if err := validate.Storable("the task type", poll.TaskType, "the domain", poll.Domain, "the worker id", poll.WorkerID); err != nil {
		return nil, err
	}
	qs.log.note(store.Poll{TaskType: poll.TaskType, Domain: poll.Domain, WorkerID: poll.WorkerID, Time: qs.clock.Now()}, qs.waiting.wake)
	if poll.Count < 1 {
		return &Delivery{}, nil
	}
	tasks, err := qs.claim(ctx, store.Claim{
		Queue: decider.QueueName(poll.TaskType, poll.Domain), TaskType: poll.TaskType,
		WorkerID: poll.WorkerID, Count: min(poll.Count, maxTasksPerPoll),
	}, poll.Timeout, recheckMillis)
	qs.host.Polled(poll.TaskType, len(tasks))
	if err != nil || len(tasks) == 0 {
		return &Delivery{}, err
	}
	h := &handout{queues: qs, waiting: tasks}
	first, handed, err := h.next()
	if len(handed) == 0 && err == nil { // all were parked
		return qs.Poll(ctx, poll)
	}
	if len(handed) == 0 && !errors.Is(err, fault.ErrNotFound) { // what is not found has moved on since the claim
		return nil, err
	}
	delivery := &Delivery{Tasks: first, Release: func() { qs.Release(append(handed, h.waiting...)...) }}
	if len(h.waiting) > 0 {
		delivery.More = h.rest
	}
	return delivery, nil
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
			if !h.queues.host.Park(t, failure) {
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

// Claim waits for tasks on one of the server's own queues.
func (qs *Queues) Claim(ctx context.Context, claim store.Claim, timeout time.Duration) ([]*state.Task, error) {
	return qs.claim(ctx, claim, timeout, ownRecheckMillis)
}

// claim waits for tasks. It looks at least once, however short the timeout.
func (qs *Queues) claim(ctx context.Context, claim store.Claim, timeout time.Duration, recheck int64) ([]*state.Task, error) {
	if qs.intake.Err() != nil {
		return nil, nil //nolint:nilerr // a draining node has no work to give
	}
	p := &waitingPoll{done: make(chan struct{}, 1), claim: claim, recheck: recheck}
	qs.waiting.add(p, qs.waiting.shared && !qs.store.Hears())
	if timeout <= 0 || !qs.clock.Wait(ctx, p.done, timeout) {
		if !qs.waiting.leave(p, ctx.Err() != nil) {
			return nil, nil
		}
		qs.clock.Wait(context.Background(), p.done, 0)
	}
	if sound := qs.withoutDamaged(p.tasks); len(sound) > 0 || len(p.tasks) == 0 {
		return sound, p.err
	}
	return qs.claim(ctx, claim, timeout, recheck)
}

// withoutDamaged parks the claimed attempts that could not be read, and returns the rest.
func (qs *Queues) withoutDamaged(claimed []*state.Task) []*state.Task {
	return slices.DeleteFunc(slices.Clone(claimed), func(t *state.Task) bool {
		if t.Damaged() {
			qs.host.Park(t, errors.New(t.Reason))
		}
		return t.Damaged()
	})
}

// Release returns claimed tasks that no worker has seen to their queues.
func (qs *Queues) Release(tasks ...*state.Task) {
	for _, t := range tasks {
		qs.host.Release(&decider.Release{Claim: t}, func(error) {})
	}
}
