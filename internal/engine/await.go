package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/decider"
	"github.com/attacca-engine/attacca/internal/fault"
	"github.com/attacca-engine/attacca/internal/render"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/internal/state"
	"github.com/attacca-engine/attacca/model"
)

// Await implements service.Runs.
func (e *Engine) Await(ctx context.Context, id string, wait service.Wait) (model.Raw, error) {
	key, err := e.keyOf(ctx, id)
	if err != nil {
		return nil, err
	}
	var blocker *state.Task
	answer := render.Answer{Strategy: cmp.Or(wait.Strategy, model.ReturnTargetWorkflow), RequestID: wait.RequestID}
	blocks := func(t *state.Task) bool {
		return decider.AwaitsSignal(t) || !t.Open() && slices.ContainsFunc(wait.UntilRefs, func(name string) bool { return decider.IsNamed(t, name) })
	}
	answer.TimedOut, err = e.watch(ctx, key, e.now()+wait.Timeout.Milliseconds(), blocks, func() (done bool, err error) {
		if answer.Target, err = e.header(ctx, id); err != nil || answer.Target.Status.Terminal() {
			return true, err
		}
		blocker, err = e.blocker(ctx, key, wait.UntilRefs)
		return blocker != nil, err
	})
	if err != nil {
		return nil, err
	}
	shown := id
	if blocker != nil && answer.Strategy != model.ReturnTargetWorkflow {
		shown = blocker.RunID
	}
	s, err := e.snapshot(ctx, shown, true)
	if err != nil {
		return nil, err
	}
	if shown == id {
		answer.Target = s.run
	}
	if blocker != nil && (answer.Strategy == model.ReturnBlockingTask || answer.Strategy == model.ReturnBlockingTaskInput) {
		if at := slices.IndexFunc(s.tasks, func(t *state.Task) bool { return t.N == blocker.N }); at >= 0 {
			return s.TaskRun(answer, s.tasks[at]), nil
		}
	}
	return s.WorkflowRun(answer, s.tasks), nil
}

// blocker returns an open WAIT without a deadline, or an ended task with one of the names, of a run or its running descendants.
func (e *Engine) blocker(ctx context.Context, key state.Key, names []string) (*state.Task, error) {
	open, err := e.Store.Tasks(ctx, key, state.Select{Open: true})
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(open, decider.AwaitsSignal); at >= 0 {
		return open[at], nil
	}
	for _, name := range names {
		named, err := e.Store.Tasks(ctx, key, state.Select{Refs: decider.RefsOf(name)})
		if err != nil {
			return nil, err
		}
		if at := slices.IndexFunc(named, func(t *state.Task) bool { return !t.Open() && decider.IsNamed(t, name) }); at >= 0 {
			return named[at], nil
		}
	}
	for _, t := range open {
		if t.Child.Key != 0 {
			if found, err := e.blocker(ctx, t.Child.Key, names); found != nil || err != nil && !errors.Is(err, fault.ErrNotFound) {
				return found, err
			}
		}
	}
	return nil, nil
}
