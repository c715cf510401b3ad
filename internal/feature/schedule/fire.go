package schedule

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// maxQueued bounds the queue of a schedule whose slots come faster than its runs end.
const maxQueued = 10_000

// terminateOpenRun terminates an open run of a schedule that replaces them, and then returns errAgain.
// The schedule's entry guards that, or a slow node could terminate the very run that another has started for the slot.
func (s *Scheduler) terminateOpenRun(ctx context.Context, row *scheduleRow, x *execution) error {
	if row.Schedule.OverlapPolicy != model.OverlapReplace {
		return nil
	}
	open, err := s.open.first(ctx, state.Labels{Topic: row.Schedule.Name})
	if open != "" && err == nil {
		if futile, err := s.cannotStart(ctx, row, x); futile || err != nil {
			return err
		}
	}
	if open == "" || err != nil {
		row.Reserved, row.CheckAt = 0, s.host.Now()
		return err
	}
	row.Reserved = s.host.Now() + store.LeaseMillis
	terminate := decider.Terminate{Reason: "Replaced by a newer run of the schedule " + row.Schedule.Name}
	write := row.write()
	err = s.host.ApplyWithEntries(ctx, open, 0, terminate, func() []state.EntryWrite { return []state.EntryWrite{write} })
	if errors.Is(err, fault.ErrConflict) || errors.Is(err, fault.ErrNotFound) { // it has completed, or is gone
		return errAgain
	}
	return cmp.Or(err, errAgain)
}

// cannotStart reports whether a slot will have no run of its own, whatever is terminated for it.
func (s *Scheduler) cannotStart(ctx context.Context, row *scheduleRow, x *execution) (bool, error) {
	if err := x.prepare(row.Schedule, s.host.Now()); err != nil {
		return false, err
	}
	request := *x.StartWorkflowRequest
	if request.IdempotencyStrategy == model.IdempotencyFailOnRunning {
		request.IdempotencyKey = "" // terminating frees it
	}
	err := s.host.Rehearse(ctx, &request) // terminating frees a slot under a rate limit too
	if fault.IsRefusal(err) {
		return true, nil
	}
	return false, err
}

// fire starts, skips or queues a slot, and commits the outcome with the row.
func (s *Scheduler) fire(ctx context.Context, row *scheduleRow, x *execution, policy model.OverlapPolicy) error {
	if err := x.prepare(row.Schedule, s.host.Now()); err != nil {
		return s.saveWithoutRun(row, x, model.ExecutionFailed, err.Error())
	}
	if row.waitsOnlyForQuota() {
		return s.queueForQuota(row, x, "earlier slots wait for room under the namespace's quota")
	}
	if policy != model.OverlapSkip && policy != model.OverlapQueue {
		return s.start(ctx, row, x)
	}
	open, err := s.open.first(ctx, state.Labels{Topic: row.Schedule.Name})
	switch {
	case err != nil:
		return err
	case open == "" && row.Queued == 0:
		return s.start(ctx, row, x)
	case policy == model.OverlapSkip && open != "":
		return s.saveWithoutRun(row, x, model.ExecutionSkipped, "the run "+open+" was still open")
	case policy == model.OverlapSkip || row.Queued >= maxQueued:
		return s.saveWithoutRun(row, x, model.ExecutionSkipped, fmt.Sprintf("%d slots were queued already", row.Queued))
	}
	// The open run may end before this commits, and find no queue to move on. So the queue looks once more.
	row.Queued, row.CheckAt = row.Queued+1, s.host.Now()
	return s.saveWithoutRun(row, x, model.ExecutionQueued, "")
}

func (s *Scheduler) start(ctx context.Context, row *scheduleRow, x *execution) error {
	started := *row
	started.FirstStart, started.Earliest = cmp.Or(row.FirstStart, x.ExecutionTime), sooner(row.Earliest, x.ScheduledTime)
	writes := func(id string) []state.EntryWrite {
		x.State, x.WorkflowID, x.Reason = model.ExecutionExecuted, id, ""
		return []state.EntryWrite{started.write(), x.write()}
	}
	origin := state.Origin{Schedule: row.Schedule.Name}
	origin.Unvetted = !row.Vetted && len(expr.SecretNames(jsonv.Raw(entries.Encode(x.StartWorkflowRequest)))) > 0
	id, created, err := s.host.StartWithEntries(ctx, x.StartWorkflowRequest, origin, writes)
	switch {
	case engine.IsOverQuota(err):
		return s.queueForQuota(row, x, err.Error())
	case fault.IsRefusal(err):
		return s.saveWithoutRun(row, x, model.ExecutionFailed, err.Error())
	case err == nil && !created: // its idempotency key led to an existing run
		return s.host.CommitEntries(writes(id)...)
	}
	return err
}

func (s *Scheduler) queueForQuota(row *scheduleRow, x *execution, reason string) error {
	if row.Queued >= maxQueued {
		return s.saveWithoutRun(row, x, model.ExecutionSkipped, fmt.Sprintf("%d slots were queued already", row.Queued))
	}
	row.Queued, row.OverQuota, row.CheckAt = row.Queued+1, true, sooner(row.CheckAt, s.host.Now()+quotaMillis)
	return s.saveWithoutRun(row, x, model.ExecutionQueued, reason)
}

// saveWithoutRun stores a slot that has started none.
func (s *Scheduler) saveWithoutRun(row *scheduleRow, x *execution, outcome model.ExecutionState, reason string) error {
	x.State, x.Reason, x.WorkflowID, x.ExecutionTime = outcome, reason, "", s.host.Now()
	return s.host.CommitEntries(row.write(), x.write())
}
