package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// Await implements service.Runs.
func (e *Engine) Await(ctx context.Context, out service.Reply, id string, wait service.Wait) error {
	key, err := e.keyOf(ctx, id)
	if err != nil {
		return err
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
		looking := ctx
		if answer.Target.LastTask > smallRunRecords {
			looking = store.Aside(ctx)
		}
		err = e.read(looking, key, func(source *storedRun) { blocker = source.blocker(wait.UntilRefs) })
		return blocker != nil, err
	})
	if err != nil {
		return err
	}
	shown := id
	if blocker != nil && answer.Strategy != model.ReturnTargetWorkflow {
		shown = blocker.RunID
	}
	showsTask := blocker != nil && (answer.Strategy == model.ReturnBlockingTask || answer.Strategy == model.ReturnBlockingTaskInput)
	return e.send(ctx, out, func(s *stream) error {
		var t *state.Task
		if showsTask {
			t = cmp.Or((&storedRun{e, ctx, blocker.Run}).Select(state.Select{Numbers: []int{blocker.N}})...)
		}
		// A task that gathers others is rendered from a snapshot of them.
		read := graph.Must(s.present(shown, t == nil || graph.Assembles(t)))
		defer read.release()
		if shown == id {
			answer.Target = read.run
		}
		writer := s.writer(read.key, read, read.run)
		if t != nil {
			return s.flush(writer.TaskRun(answer, t))
		}
		return s.flush(writer.WorkflowRun(answer, read.tasks))
	})
}

// blocker returns an open WAIT without a deadline, or an ended task with one of the names, of a run or its running descendants.
func (s *storedRun) blocker(names []string) *state.Task {
	var children []state.Key
	for t := range s.paged(state.Select{Open: true, Types: []string{model.TypeWait, model.TypeSubWorkflow}}) {
		if decider.AwaitsSignal(t) {
			return t
		}
		if t.Child.Key != 0 {
			children = append(children, t.Child.Key)
		}
	}
	for _, name := range names {
		if t := decider.FirstEnded(name, s.paged); t != nil {
			return t
		}
	}
	for _, child := range children {
		if found := (&storedRun{s.e, s.ctx, child}).blocker(names); found != nil {
			return found
		}
	}
	return nil
}
