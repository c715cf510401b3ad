package engine

import (
	"context"
	"errors"
	"time"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// A poll takes no further task once it holds this many, or this much.
const maxTasksPerPoll, maxBytesPerPoll = 1000, 64 << 20

// eagerPollBytes is how much of a poll is rendered before its reply begins. It holds a full poll of small tasks.
const eagerPollBytes = 4 << 20

// checkNames refuses text from a client that cannot be stored as a name. It takes what each is, then the text.
func checkNames(pairs ...string) error {
	for i := 0; i < len(pairs); i += 2 {
		if err := plan.CheckName(pairs[i], pairs[i+1]); err != nil {
			return err
		}
		if !utf8.ValidString(pairs[i+1]) {
			return fault.Invalid("%s is not valid UTF-8", pairs[i])
		}
	}
	return nil
}

// Poll implements service.Tasks.
func (e *Engine) Poll(ctx context.Context, poll service.Poll) (*service.Delivery, error) {
	if err := checkNames("the task type", poll.TaskType, "the domain", poll.Domain, "the worker id", poll.WorkerID); err != nil {
		return nil, err
	}
	e.committer.notePoll(store.Poll{TaskType: poll.TaskType, Domain: poll.Domain, WorkerID: poll.WorkerID, Time: e.now()})
	if poll.Count < 1 {
		return &service.Delivery{}, nil
	}
	tasks, err := e.claim(ctx, store.Claim{
		Queue: decider.QueueName(poll.TaskType, poll.Domain), TaskType: poll.TaskType,
		WorkerID: poll.WorkerID, Count: min(poll.Count, maxTasksPerPoll),
	}, poll.Timeout, recheckMillis)
	for _, polled := range e.Hooks.Polled {
		polled(poll.TaskType, len(tasks))
	}
	if err != nil || len(tasks) == 0 {
		return &service.Delivery{}, err
	}
	h := &handout{e: e, waiting: tasks}
	first, handed, err := h.next()
	if len(handed) == 0 && err == nil { // all were parked
		return e.Poll(ctx, poll)
	}
	if len(handed) == 0 && !errors.Is(err, fault.ErrNotFound) { // what is not found has moved on since the claim
		return nil, err
	}
	delivery := &service.Delivery{Tasks: first, Release: func() { e.release(append(handed, h.waiting...)...) }}
	if len(h.waiting) > 0 {
		delivery.More = h.rest
	}
	return delivery, nil
}

// handout renders the tasks of one claim, a few at a time.
type handout struct {
	e       *Engine
	waiting []*state.Task
	bytes   int
}

// next renders tasks until it has eagerPollBytes. It parks or else releases any that fails, and returns why it last released one.
func (h *handout) next() (rendered []model.Raw, handed []*state.Task, err error) {
	for enough := h.bytes + eagerPollBytes; len(h.waiting) > 0 && h.bytes < enough; h.waiting = h.waiting[1:] {
		t := h.waiting[0]
		task, failure := h.e.renderClaim(t)
		if failure != nil {
			if !h.e.park(t, failure) {
				h.e.release(t)
				err = failure
			}
			continue
		}
		h.bytes += len(task)
		rendered, handed = append(rendered, task), append(handed, t)
	}
	for _, claimed := range h.e.Hooks.Claimed {
		claimed(handed)
	}
	return rendered, handed, err
}

// rest yields the tasks that still wait, and releases those that it does not reach.
func (h *handout) rest(yield func([]model.Raw) bool) {
	defer func() { h.e.release(h.waiting...) }()
	for len(h.waiting) > 0 && h.bytes < maxBytesPerPoll {
		if rendered, _, _ := h.next(); !yield(rendered) {
			return
		}
	}
}

// claim waits for tasks. It looks at least once, however short the timeout.
func (e *Engine) claim(ctx context.Context, claim store.Claim, timeout time.Duration, recheck int64) ([]*state.Task, error) {
	if e.intake.Err() != nil {
		return nil, nil //nolint:nilerr // a draining node has no work to give
	}
	p := &parkedPoll{pending: pending{done: newSignal()}, claim: claim, recheck: recheck}
	e.committer.park(p, e.shared && !e.Store.Hears())
	if timeout <= 0 || !e.Runtime.Wait(ctx, p.done, timeout) {
		if !e.committer.leave(p, ctx.Err() != nil, e.shared) {
			return nil, nil
		}
		e.await(p.done)
	}
	if sound := e.withoutDamaged(p.tasks); len(sound) > 0 || len(p.tasks) == 0 {
		return sound, p.err
	}
	return e.claim(ctx, claim, timeout, recheck)
}

// release returns claimed tasks that no worker has seen to their queues.
func (e *Engine) release(tasks ...*state.Task) {
	for _, t := range tasks {
		e.postInternal(t.Run, &job{command: &decider.Release{Claim: t}, record: t.N, afresh: true}, nil, func(error) {})
	}
}

func (e *Engine) renderClaim(t *state.Task) (rendered []byte, err error) {
	err = e.read(e.life, t.Run, func(source *storedRun) {
		input := source.Open(t.Input).Bytes()
		if render.MentionsSecrets(input) {
			input = jsonv.Encode(source.reveal(t, t.Input).Input)
		}
		writer := render.NewWriter(source, nil)
		writer.Unmasked = true
		const fixedBytes = 1200
		node := graph.NodeOf(source, t)
		rendered = writer.TaskWithInput(make([]byte, 0, fixedBytes+len(input)+len(node.JSON())+len(node.DefJSON())), t, input)
	})
	return rendered, err
}
