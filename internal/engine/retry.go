package engine

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// Retry implements service.Controls.
func (e *Engine) Retry(ctx context.Context, id string, resumeSubworkflows bool) error {
	run, err := e.header(ctx, id)
	for err == nil && resumeSubworkflows {
		var child *state.Run
		if child, err = e.failedChild(ctx, run); child == nil {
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
func (e *Engine) failedChild(ctx context.Context, run *state.Run) (*state.Run, error) {
	if !run.Status.Terminal() {
		return nil, nil
	}
	cause, err := e.soleFailure(ctx, run.Key)
	if err != nil || cause == nil || cause.Child.Key == 0 {
		return nil, err
	}
	child, err := e.header(ctx, cause.Child.ID)
	if errors.Is(err, fault.ErrNotFound) || err == nil && (!child.Status.Terminal() || child.Status == model.WorkflowCompleted) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return child, nil
}

// soleFailure returns a run's one failed task, or else the first that was cancelled. It is nil if several have failed,
// or one in a batch, a member or a skill, since reopening one child would leave the other failures standing.
func (e *Engine) soleFailure(ctx context.Context, key state.Key) (*state.Task, error) {
	var cause *state.Task
	for page := (state.Select{Statuses: state.Unsuccessful, Limit: 256}); ; {
		tasks, err := e.Store.Tasks(ctx, key, page)
		if err != nil {
			return nil, err
		}
		for _, t := range tasks {
			switch page.After = t.N; {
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

// RetryAll implements service.Controls.
func (e *Engine) RetryAll(ctx context.Context, ids []string, resumeSubworkflows bool) []error {
	const atOnce = 16
	errs, runs, ancestors := make([]error, len(ids)), make([]*state.Run, len(ids)), make([][]*state.Run, len(ids))
	_ = e.EachOf(len(ids), atOnce, func(i int) error { // the outcomes are in errs
		if runs[i], errs[i] = e.header(ctx, ids[i]); errs[i] == nil {
			ancestors[i], errs[i] = e.ancestors(ctx, runs[i])
		}
		return nil
	})
	byDepth, resumes := map[int][]int{}, map[state.Key]bool{}
	for i, line := range ancestors {
		if errs[i] == nil {
			byDepth[len(line)] = append(byDepth[len(line)], i)
		}
		for _, ancestor := range line {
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
	run, err := e.header(ctx, seen.ID)
	if err != nil || run.Generation > seen.Generation {
		return err
	}
	if seen.Status.Terminal() && seen.Status != model.WorkflowCompleted && run.ParentID != "" {
		t, err := e.record(ctx, run.ParentTask)
		if err == nil && t.Deferred && t.Open() && t.Child.ID == run.ID {
			return nil
		}
	}
	return e.Retry(ctx, run.ID, resumeSubworkflows)
}

// ancestors lists the runs that a run is a sub-workflow of, nearest first, as far as they have not been removed.
func (e *Engine) ancestors(ctx context.Context, run *state.Run) (line []*state.Run, err error) {
	for run.ParentID != "" {
		if run, err = e.Store.Run(ctx, run.ParentTask.Run); errors.Is(err, fault.ErrNotFound) || err == nil && run.Removal != state.Present {
			break
		} else if err != nil {
			return nil, err
		}
		line = append(line, run)
	}
	return line, nil
}

// reopen carries out a retry, a restart or a rerun, unless another run has taken over this one's work.
// A parent that replaces it at this very moment stops it again.
func (e *Engine) reopen(ctx context.Context, run *state.Run, j *job) error {
	line, err := e.ancestors(ctx, run)
	if err != nil {
		return err
	}
	child := run
	for _, parent := range line {
		t, err := e.record(ctx, child.ParentTask)
		if err != nil && !errors.Is(err, fault.ErrNotFound) {
			return err
		}
		if decider.Replaced(child.ID, parent, t) {
			return fault.Conflict("cannot reopen workflow %s: workflow %s has replaced its sub-workflow %s, so the work would be done twice",
				run.ID, parent.ID, child.ID)
		}
		child = parent
	}
	j.id = run.ID
	return e.submitAs(run.Key, j)
}
