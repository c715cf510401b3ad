package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// cascadeWait is how long a call waits for its effects on parents and children, which follow in any case.
const cascadeWait = 5 * time.Second

// keyOf finds where a run would be. Whoever reads it there must still compare its id.
func (e *Engine) keyOf(ctx context.Context, id string) (state.Key, error) {
	if key, ok := state.KeyIn(id); ok {
		return key, nil
	}
	key, err := e.Store.Alias(ctx, id)
	return key, orNoSuchRun(id, err)
}

func orNoSuchRun(id string, err error) error {
	if errors.Is(err, fault.ErrNotFound) {
		return noSuchRun(id)
	}
	return err
}

// command carries out a client's command on a run.
func (e *Engine) command(ctx context.Context, id string, command decider.Command) error {
	key, err := e.keyOf(ctx, id)
	if err != nil {
		return err
	}
	return e.submitAs(key, &job{command: command, id: id})
}

// submitAs is submit for a client: it also waits for the job's cascade.
func (e *Engine) submitAs(key state.Key, j *job) error {
	cascade := newGroup(e.Runtime)
	j.cascades = []*group{cascade}
	err := e.submit(key, j)
	if err == nil {
		cascade.Wait(cascadeWait)
	}
	if errors.Is(err, errNoRun) {
		return noSuchRun(j.id)
	}
	return err
}

// Decide implements service.Controls. Nothing waits for a sweep here, so it only confirms that the run exists.
func (e *Engine) Decide(ctx context.Context, id string) error {
	return e.command(ctx, id, decider.Continue{})
}

// Pause implements service.Controls.
func (e *Engine) Pause(ctx context.Context, id string) error {
	return e.command(ctx, id, decider.Pause{})
}

// Resume implements service.Controls.
func (e *Engine) Resume(ctx context.Context, id string) error {
	return e.command(ctx, id, decider.Resume{})
}

// Terminate implements service.Controls.
func (e *Engine) Terminate(ctx context.Context, id, reason string, triggerFailureWorkflow bool) error {
	return e.command(ctx, id, decider.Terminate{Reason: reason, FailureWorkflow: triggerFailureWorkflow})
}

// Skip implements service.Controls.
func (e *Engine) Skip(ctx context.Context, id, ref string, request *model.SkipTaskRequest) error {
	if request == nil {
		request = new(model.SkipTaskRequest)
	}
	return e.command(ctx, id, decider.Skip{Ref: ref, Request: request})
}

// ResetCallbacks implements service.Controls.
func (e *Engine) ResetCallbacks(ctx context.Context, id string) error {
	for rest := new(decider.AttemptRange); rest != nil; {
		command := &decider.ResetCallbacks{Among: *rest}
		if err := e.command(ctx, id, command); err != nil {
			return err
		}
		rest = command.Rest
	}
	return nil
}

// Remove implements service.Controls. Without archive it also deletes what an earlier removal archived.
func (e *Engine) Remove(ctx context.Context, id string, archive bool) error {
	key, err := e.keyOf(ctx, id)
	if err != nil {
		return err
	}
	return e.submitAs(key, &job{command: decider.Remove{Archive: archive}, id: id, archivedToo: !archive})
}

// UpdateState implements service.Controls.
func (e *Engine) UpdateState(ctx context.Context, id string, update *model.StateUpdate) error {
	command := &decider.SetVariables{Variables: update.Variables}
	if update.TaskResult != nil {
		if err := checkResult(update.TaskResult); err != nil {
			return err
		}
		command.Update = &decider.UpdateByRef{Ref: update.TaskReferenceName, Result: update.TaskResult}
	}
	return e.command(ctx, id, command)
}

// Restart implements service.Controls.
func (e *Engine) Restart(ctx context.Context, id string, useLatest bool) error {
	run, err := e.header(ctx, id)
	if err != nil {
		return err
	}
	if !useLatest {
		return e.reopen(ctx, run, &job{command: decider.Restart{}})
	}
	if !run.Status.Terminal() {
		return fault.Conflict("cannot restart workflow %s: it is still %s", id, run.Status)
	}
	view, err := e.Catalog.Fresh(ctx)
	if err != nil {
		return err
	}
	latest, err := e.registeredPlan(ctx, view, run.Name, nil)
	if err != nil {
		return err
	}
	return e.reopen(ctx, run, &job{command: decider.Restart{Latest: latest.Plan}, plan: latest})
}

// Rerun implements service.Controls.
func (e *Engine) Rerun(ctx context.Context, id string, request *model.RerunRequest) error {
	if err := checkNames("the correlation id", model.Value(request.CorrelationID)); err != nil {
		return err
	}
	run, err := e.header(ctx, id)
	if err != nil {
		return err
	}
	if request.ReRunFromTaskID == "" {
		return e.reopen(ctx, run, &job{command: decider.Rerun{Request: request}})
	}
	if !run.Status.Terminal() {
		return fault.Conflict("cannot rerun workflow %s: it is still %s", id, run.Status)
	}
	var owner *state.Run
	address, isTask := state.AddressIn(request.ReRunFromTaskID)
	if isTask {
		if owner, err = e.descendant(ctx, address.Run, run); err != nil {
			return err
		}
	}
	if owner == nil {
		return fault.Invalid("workflow %s has no task %.100s", id, request.ReRunFromTaskID)
	}
	if owner != run {
		// The new input and correlation id were meant for the run that was named.
		request = &model.RerunRequest{ReRunFromTaskID: request.ReRunFromTaskID, TaskInput: request.TaskInput}
	}
	return e.reopen(ctx, owner, &job{command: decider.Rerun{From: address.N, Request: request}})
}

// descendant returns the run with a key if that is the ancestor or one of its sub-workflows, and otherwise nil.
func (e *Engine) descendant(ctx context.Context, key state.Key, ancestor *state.Run) (*state.Run, error) {
	if key == ancestor.Key {
		return ancestor, nil
	}
	run, err := e.Store.Run(ctx, key)
	if errors.Is(err, fault.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	line, err := e.ancestors(ctx, run)
	if !slices.ContainsFunc(line, func(other *state.Run) bool { return other.Key == ancestor.Key }) {
		return nil, err
	}
	return run, nil
}
