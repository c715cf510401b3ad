package engine

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// Decide only confirms that the run exists, since nothing waits for a sweep.
func (e *Engine) Decide(ctx context.Context, id string) error {
	return e.mailboxes.command(ctx, id, decider.Continue{})
}

// Pause keeps a run from starting further tasks.
func (e *Engine) Pause(ctx context.Context, id string) error {
	return e.mailboxes.command(ctx, id, decider.Pause{})
}

// Resume lets a paused run go on.
func (e *Engine) Resume(ctx context.Context, id string) error {
	return e.mailboxes.command(ctx, id, decider.Resume{})
}

// Terminate ends a run and cancels its open tasks.
func (e *Engine) Terminate(ctx context.Context, id, reason string, triggerFailureWorkflow bool) error {
	return e.mailboxes.command(ctx, id, decider.Terminate{Reason: reason, FailureWorkflow: triggerFailureWorkflow})
}

// TerminateOpen is Terminate, but a conflict for a run that has ended.
func (e *Engine) TerminateOpen(ctx context.Context, id, reason string, triggerFailureWorkflow bool) error {
	return e.mailboxes.command(ctx, id, decider.IfOpen{Command: decider.Terminate{Reason: reason, FailureWorkflow: triggerFailureWorkflow}})
}

// Cancel winds a run down, and ends it TERMINATED.
func (e *Engine) Cancel(ctx context.Context, id, reason string, graceSeconds int64) error {
	return e.mailboxes.command(ctx, id, decider.Cancel{Reason: reason, GraceSeconds: graceSeconds})
}

// Compensate undoes what is not yet undone of an ended run. It only marks the undoings that skip names.
func (e *Engine) Compensate(ctx context.Context, id string, skip []string) error {
	return e.mailboxes.command(ctx, id, decider.Compensate{Skip: skip})
}

// Skip marks a task SKIPPED before the run reaches it.
func (e *Engine) Skip(ctx context.Context, id, ref string, request *model.SkipTaskRequest) error {
	if request == nil {
		request = new(model.SkipTaskRequest)
	}
	return e.mailboxes.command(ctx, id, decider.Skip{Ref: ref, Request: request})
}

// ResetCallbacks makes a run's postponed tasks ready now.
func (e *Engine) ResetCallbacks(ctx context.Context, id string) error {
	for rest := new(decider.AttemptRange); rest != nil; {
		command := &decider.ResetCallbacks{Among: *rest}
		if err := e.mailboxes.command(ctx, id, command); err != nil {
			return err
		}
		rest = command.Rest
	}
	return nil
}

// Remove deletes or archives a run. Without archive it also deletes what an earlier removal archived.
func (e *Engine) Remove(ctx context.Context, id string, archive bool) error {
	key, err := e.Runs.KeyOf(ctx, id)
	if err != nil {
		return err
	}
	return e.mailboxes.submitAndCascade(key, &job{command: decider.Remove{Archive: archive}, id: id, archivedToo: !archive})
}

// UpdateState sets variables and applies a task's result in one step. Either may be absent.
func (e *Engine) UpdateState(ctx context.Context, id string, update *model.StateUpdate) error {
	command := &decider.SetVariables{Variables: update.Variables}
	if update.TaskResult != nil {
		if err := CheckResult(update.TaskResult); err != nil {
			return err
		}
		command.Update = &decider.UpdateByRef{Ref: update.TaskReferenceName, Result: update.TaskResult}
	}
	return e.mailboxes.command(ctx, id, command)
}

// SetConcurrency changes how many batches of a FOR_EACH run at once.
func (e *Engine) SetConcurrency(ctx context.Context, id, ref string, limit int) error {
	return e.mailboxes.command(ctx, id, decider.SetConcurrency{Name: ref, Limit: limit})
}

// Expire deletes an ended or archived run. It is a conflict if the run has changed since it was seen.
func (e *Engine) Expire(seen *state.Run) error {
	return e.mailboxes.submitAndCascade(seen.Key, &job{command: decider.Expire{Seen: seen}, id: seen.ID, archivedToo: true})
}
