package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/agent"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// Retry tries the failed tasks of an ended run again.
func (e *Engine) Retry(ctx context.Context, id string, resumeSubworkflows bool) error {
	run, err := e.Runs.Header(ctx, id)
	// A sub-agent that began again would run its tools again.
	resumeSubworkflows = resumeSubworkflows || err == nil && run.Classifier == agent.Classifier
	for err == nil && resumeSubworkflows {
		var child *state.Run
		if child, err = e.Runs.failedChild(ctx, run); child == nil {
			break
		}
		run = child
	}
	if err != nil {
		return err
	}
	return e.reopen(ctx, run, &job{command: decider.Retry{KeepChildren: resumeSubworkflows}})
}

// failedChild returns the child to retry in place of an ended run, or nil: the one whose failure alone brought the run down.
func (r *Runs) failedChild(ctx context.Context, run *state.Run) (*state.Run, error) {
	if !run.Status.Terminal() || run.Undo.Status != "" { // what the run has undone must be done again too
		return nil, nil
	}
	cause, err := r.soleFailure(ctx, run.Key)
	if err != nil || cause == nil || cause.Child.Key == 0 {
		return nil, err
	}
	child, err := r.Header(ctx, cause.Child.ID)
	if errors.Is(err, fault.ErrNotFound) || err == nil && (!child.Status.Terminal() || child.Status == model.WorkflowCompleted) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return child, nil
}

// soleFailure returns a run's one failed task, or else the first that was cancelled. It is nil if several have failed,
// or one in a batch, a member or a skill, since reopening one child would leave the other failures as they are.
func (r *Runs) soleFailure(ctx context.Context, key state.Key) (*state.Task, error) {
	var cause *state.Task
	for page := (state.Select{Statuses: state.Unsuccessful, Limit: 256}); ; {
		tasks, err := r.store.Tasks(ctx, key, page)
		if err != nil {
			return nil, err
		}
		for _, t := range tasks {
			page.After = t.N
			switch {
			case t.Retried || t.Type == model.TypeJoin || t.Type == model.TypeDoWhile:
			case t.Boundary != 0:
				return nil, nil
			case cause == nil:
				cause = t
			case t.Status == model.TaskCanceled:
			case cause.Status == model.TaskCanceled:
				cause = t
			default:
				return nil, nil
			}
		}
		if len(tasks) < page.Limit {
			return cause, nil
		}
	}
}

// RetryAll returns each id's outcome. A run whose sub-workflow is listed too resumes its children, so that none is retried twice.
func (e *Engine) RetryAll(ctx context.Context, ids []string, resumeSubworkflows bool) []error {
	const atOnce = 16
	errs, runs, ancestors := make([]error, len(ids)), make([]*state.Run, len(ids)), make([][]*state.Run, len(ids))
	_ = e.EachOf(len(ids), atOnce, func(i int) error { // the outcomes are in errs
		if runs[i], errs[i] = e.Runs.Header(ctx, ids[i]); errs[i] == nil {
			ancestors[i], errs[i] = e.Runs.ancestors(ctx, runs[i])
		}
		return nil
	})
	byDepth, resumes := map[int][]int{}, map[state.Key]bool{}
	for i, chain := range ancestors {
		if errs[i] == nil {
			byDepth[len(chain)] = append(byDepth[len(chain)], i)
		}
		for _, ancestor := range chain {
			resumes[ancestor.Key] = true
		}
	}
	for _, depth := range slices.Sorted(maps.Keys(byDepth)) {
		level := byDepth[depth]
		_ = e.EachOf(len(level), atOnce, func(at int) error {
			i := level[at]
			errs[i] = e.retryUnlessDone(ctx, runs[i], resumeSubworkflows || resumes[runs[i].Key])
			return nil
		})
	}
	return errs
}

// retryUnlessDone spares a run that has been reopened since it was seen, or that its parent is about to reopen.
func (e *Engine) retryUnlessDone(ctx context.Context, seen *state.Run, resumeSubworkflows bool) error {
	run, err := e.Runs.Header(ctx, seen.ID)
	if err != nil || run.Generation > seen.Generation {
		return err
	}
	if seen.Status.Terminal() && seen.Status != model.WorkflowCompleted && run.ParentID != "" {
		t, err := e.Runs.Task(ctx, run.ParentTask)
		if err == nil && t.Deferred && t.Open() && t.Child.ID == run.ID {
			return nil
		}
	}
	return e.Retry(ctx, run.ID, resumeSubworkflows)
}

// reopen carries out a retry, a restart or a rerun, unless another run has taken over this one's work.
// Its ancestors are reserved until they have heard of it, so that none of them replaces it meanwhile.
func (e *Engine) reopen(ctx context.Context, run *state.Run, j *job) error {
	ancestors, err := e.Runs.ancestors(ctx, run)
	if err != nil {
		return err
	}
	child := run
	for _, parent := range ancestors {
		if err := e.awaitReport(ctx, child); err != nil {
			return err
		}
		if err := e.mailboxes.submit(parent.Key, &job{command: decider.Reserve{Child: child}}); err != nil {
			return fmt.Errorf("cannot reopen workflow %s: %w", run.ID, err)
		}
		defer func() { _ = e.mailboxes.submit(parent.Key, &job{command: decider.Unreserve{}}) }() // otherwise it lapses
		child = parent
	}
	j.id, j.command = run.ID, e.mailboxes.as(ctx, j.command)
	return e.mailboxes.submitAndCascade(run.Key, j)
}

// Restart runs an ended workflow again from its start.
func (e *Engine) Restart(ctx context.Context, id string, useLatest bool) error {
	run, err := e.Runs.Header(ctx, id)
	if err != nil {
		return err
	}
	if !useLatest {
		return e.reopen(ctx, run, &job{command: decider.Restart{}})
	}
	if !run.Status.Terminal() {
		return fault.Conflict("cannot restart workflow %s: it is still %s", id, run.Status)
	}
	latest, err := e.Plans.latest(ctx, run.Name)
	if err != nil {
		return err
	}
	return e.reopen(ctx, run, &job{command: decider.Restart{Latest: latest.Plan}, plan: latest})
}

// Rerun runs an ended workflow again from one of its tasks, or of its sub-workflows'.
func (e *Engine) Rerun(ctx context.Context, id string, request *model.RerunRequest) error {
	if err := validate.Storable("the correlation id", model.Value(request.CorrelationID)); err != nil {
		return err
	}
	run, err := e.Runs.Header(ctx, id)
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
	address, err := store.AddressOf(ctx, e.store, request.ReRunFromTaskID)
	if err == nil {
		owner, err = e.Runs.descendant(ctx, address.Run, run)
	}
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return err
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

// awaitReport waits until a child's parent has heard of its ending, since that may make the parent replace it.
func (e *Engine) awaitReport(ctx context.Context, child *state.Run) error {
	isReport := func(envelope state.Envelope) bool {
		message, err := envelope.Open()
		return err == nil && message.Report != nil
	}
	for began := e.now(); child.Status.Terminal(); e.runtime.Wait(ctx, nil, 10*time.Millisecond) {
		pending, err := e.store.Messages(ctx, child.Key, child.LastMessage+1)
		if err != nil || !slices.ContainsFunc(pending, isReport) {
			return err
		}
		if e.now()-began > maxRetryMillis {
			return fault.Unavailable("the parent of workflow %s has not yet heard that it ended", child.ID)
		}
	}
	return nil
}
