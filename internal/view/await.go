package view

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// Wait says what Await waits for, and what it answers.
type Wait struct {
	RequestID string
	UntilRefs []string
	Timeout   time.Duration
	Strategy  model.ReturnStrategy
}

// Await waits for a run to end or block, and writes a WorkflowRun or TaskRun.
func (v *Reader) Await(ctx context.Context, out Reply, id string, wait Wait) error {
	key, err := v.runs.KeyOf(ctx, id)
	if err != nil {
		return err
	}
	var blocker *state.Task
	answer := render.Answer{Strategy: cmp.Or(wait.Strategy, model.ReturnTargetWorkflow), RequestID: wait.RequestID}
	blocks := func(t *state.Task) bool {
		return decider.AwaitsSignal(t) || !t.Open() && slices.ContainsFunc(wait.UntilRefs, func(name string) bool { return decider.IsNamed(t, name) })
	}
	answer.TimedOut, err = v.engine.Watch(ctx, key, wait.Timeout, blocks, func() (done bool, err error) {
		if answer.Target, err = v.runs.Header(ctx, id); err != nil || answer.Target.Status.Terminal() {
			return true, err
		}
		looking := ctx
		if answer.Target.LastTask > engine.SmallRun {
			looking = store.LowPriority(ctx)
		}
		err = graph.Catch(nil, func() { blocker = v.blocker(looking, key, wait.UntilRefs) })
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
	return v.send(ctx, out, func(s *stream) error {
		var t *state.Task
		if showsTask {
			t = cmp.Or(v.runs.Source(ctx, blocker.Run).Select(state.Select{Numbers: []int{blocker.N}})...)
		}
		// A task that gathers others is rendered from a snapshot of them.
		read := graph.Must(s.present(shown, t == nil || graph.Assembles(t)))
		defer read.release()
		if shown == id {
			answer.Target = read.run
		}
		writer := s.writer(read.run.Key, read, read.run)
		if t != nil {
			return s.flush(writer.TaskRun(answer, t))
		}
		return s.flush(writer.WorkflowRun(answer, read.tasks))
	})
}

// blocker returns an open WAIT without a deadline, or an ended task with one of the names, of a run or its running descendants.
func (v *Reader) blocker(ctx context.Context, key state.Key, names []string) *state.Task {
	source := v.runs.Source(ctx, key)
	attempts := func(selection state.Select) iter.Seq[*state.Task] {
		return graph.Paged(source, selection, engine.SmallRun, engine.SmallRun)
	}
	var children []state.Key
	for t := range attempts(state.Select{Open: true, Types: []string{model.TypeWait, model.TypeSubWorkflow}}) {
		if decider.AwaitsSignal(t) {
			return t
		}
		if t.Child.Key != 0 {
			children = append(children, t.Child.Key)
		}
	}
	for _, name := range names {
		if t := decider.FirstEnded(name, attempts); t != nil {
			return t
		}
	}
	for _, child := range children {
		if found := v.blocker(ctx, child, names); found != nil {
			return found
		}
	}
	return nil
}
