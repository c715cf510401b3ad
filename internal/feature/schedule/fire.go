package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// maxQueued bounds the queue of a schedule whose slots come faster than its runs end.
const maxQueued = 10_000

// makeRoom terminates an open run of a schedule that replaces them, and then returns errAgain.
// The schedule's entry guards that, or a slow node could terminate the very run that another has started for the slot.
func (s *Scheduler) makeRoom(ctx context.Context, k *kept, x *execution) error {
	if k.Schedule.OverlapPolicy != model.OverlapReplace {
		return nil
	}
	open, err := s.openRun(ctx, k.Schedule.Name)
	if open != "" && err == nil {
		if futile, err := s.cannotStart(ctx, k, x); futile || err != nil {
			return err
		}
	}
	if open == "" || err != nil {
		k.Reserved, k.Look = 0, s.now()
		return err
	}
	k.Reserved = s.now() + store.LeaseMillis
	terminate := decider.Terminate{Reason: "Replaced by a newer run of the schedule " + k.Schedule.Name}
	write := k.write()
	err = s.host.ApplyWithEntries(ctx, open, 0, terminate, func() []state.EntryWrite { return []state.EntryWrite{write} })
	if fault.IsRefusal(err) {
		if still, openErr := s.isOpen(ctx, open); !still { // it has ended by itself
			err = openErr
		}
	}
	return cmp.Or(err, errAgain)
}

// vetoed is a write that the store always refuses, since its entry is never stored.
var vetoed = state.EntryWrite{Entry: state.Entry{EntryRef: state.EntryRef{Kind: switches, ID: "veto"}, Version: 1}}

// cannotStart reports whether a slot will have no run of its own, whatever is terminated for it. It rehearses the start
// with a write that keeps it from committing, and so meets every refusal that the real one would.
func (s *Scheduler) cannotStart(ctx context.Context, k *kept, x *execution) (bool, error) {
	if err := x.prepare(k.Schedule, s.now()); err != nil {
		return false, err
	}
	request := *x.StartWorkflowRequest
	if request.IdempotencyStrategy == model.IdempotencyFailOnRunning {
		request.IdempotencyKey = "" // terminating frees it
	}
	_, _, err := s.host.StartWithEntries(ctx, &request, state.Origin{}, func(string) []state.EntryWrite { return []state.EntryWrite{vetoed} })
	switch {
	case errors.Is(err, store.ErrEntry), errors.Is(err, fault.ErrTooMany): // terminating frees a place under a rate limit too
		return false, nil
	case err == nil, fault.IsRefusal(err): // nil is an idempotency key that is used up
		return true, nil
	}
	return false, err
}

// fire starts, skips or queues a slot, and commits the outcome with k.
func (s *Scheduler) fire(ctx context.Context, k *kept, x *execution, policy model.OverlapPolicy) error {
	if err := x.prepare(k.Schedule, s.now()); err != nil {
		return s.settle(k, x, model.ExecutionFailed, err.Error())
	}
	if policy != model.OverlapSkip && policy != model.OverlapQueue {
		return s.start(ctx, k, x)
	}
	open, err := s.openRun(ctx, k.Schedule.Name)
	switch {
	case err != nil:
		return err
	case open == "" && k.Queued == 0:
		return s.start(ctx, k, x)
	case policy == model.OverlapSkip && open != "":
		return s.settle(k, x, model.ExecutionSkipped, "the run "+open+" was still open")
	case policy == model.OverlapSkip || k.Queued >= maxQueued:
		return s.settle(k, x, model.ExecutionSkipped, fmt.Sprintf("%d slots were queued already", k.Queued))
	}
	// The open run may end before this commits, and find no queue to move on. So the queue looks once more.
	k.Queued, k.Look = k.Queued+1, s.now()
	return s.settle(k, x, model.ExecutionQueued, "")
}

func (s *Scheduler) start(ctx context.Context, k *kept, x *execution) error {
	started := *k
	started.FirstStart, started.Earliest = cmp.Or(k.FirstStart, x.ExecutionTime), sooner(k.Earliest, x.ScheduledTime)
	marks := func(id string) []state.EntryWrite {
		x.State, x.WorkflowID, x.Reason = model.ExecutionExecuted, id, ""
		return []state.EntryWrite{started.write(), x.write()}
	}
	origin := state.Origin{Schedule: k.Schedule.Name}
	origin.Unvetted = !k.Vetted && len(expr.SecretNames(jsonv.Raw(entries.Encode(x.StartWorkflowRequest)))) > 0
	id, created, err := s.host.StartWithEntries(ctx, x.StartWorkflowRequest, origin, marks)
	switch {
	case fault.IsRefusal(err):
		return s.settle(k, x, model.ExecutionFailed, err.Error())
	case err == nil && !created: // its idempotency key led to an existing run
		return s.record(marks(id)...)
	}
	return err
}

// settle records a slot that has no run.
func (s *Scheduler) settle(k *kept, x *execution, outcome model.ExecutionState, reason string) error {
	x.State, x.Reason, x.WorkflowID, x.ExecutionTime = outcome, reason, "", s.now()
	return s.record(k.write(), x.write())
}
