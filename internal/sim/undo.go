package sim

import (
	"context"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/model"
)

// addUndoing makes a simulation's definitions bring their undoings, and its operators cancel and compensate runs.
func (s *simulation) addUndoing() {
	for _, w := range s.worlds {
		w.library.undoRate = oneOf(w.library.random, 0.3, 0.7, 1)
		w.library.pruning /= 4
		w.operator.mix = append(w.operator.mix, cancel, cancel, cancel, cancel, compensate, compensate, retry, retry)
	}
}

// undoable now and then gives a task a compensate, whose input names the idempotency key of what it undoes.
// dollar starts that expression: one in a dynamic fork's list must outlast the fork's own input.
func (a *generator) undoable(task object, dollar string) {
	if a.undoRate == 0 || a.pruned || !kind.Of(task["type"].(string)).ActsOutside() || !a.chance(a.undoRate) {
		return
	}
	if task["type"] == model.TypeSubWorkflow && a.chance(0.7) { // its child is undone instead
		return
	}
	input := object{"undoes": dollar + "{" + refOf(task) + ".idempotencyKey}"}
	undoing := object{"name": oneOf(a.random, taskTypes...), "taskReferenceName": "undo_" + refOf(task), "inputParameters": input}
	switch a.IntN(10) {
	case 0:
		undoing["name"], undoing["type"], input["uri"], input["method"] = "call", model.TypeHTTP, "http://remote.invalid/", "POST"
	case 1:
		if len(a.below) > 0 {
			undoing["name"], undoing["type"], undoing["subWorkflowParam"] = "child", model.TypeSubWorkflow, object{"name": a.below[0].name}
		}
	}
	task["compensate"] = undoing
}

var (
	cancel = control{"cancel", false, func(ctx context.Context, w *world, e *engine.Engine, r *run) error {
		return e.Cancel(ctx, r.ID, "by the customer", oneOf[int64](w.random, 0, 1, 300))
	}, func(before, after *state.Run) bool {
		return after.Status == model.WorkflowTerminated || after.Undo.Active() || after.Undo.Round > before.Undo.Round
	}}
	compensate = control{"compensate", true, func(ctx context.Context, w *world, e *engine.Engine, r *run) error {
		var skip []string
		for _, t := range r.tasks {
			if t.Undoes != 0 && !t.Retried && !t.Open() && !t.Status.Successful() && w.chance(0.3) {
				skip = append(skip, t.Name())
			}
		}
		return e.Compensate(ctx, r.ID, skip)
	}, func(before, after *state.Run) bool { return after.Undo.Round > before.Undo.Round }}
)

// lastGraceForAChild is until when a run may wait with no step. A child that was stopped never says what its workers hold.
func (l *oracle) lastGraceForAChild() (until int64) {
	wasStopped := func(t *state.Task) bool { return t.Type == model.TypeSubWorkflow && t.Status == model.TaskCanceled }
	for _, r := range l.runs {
		if !r.erased && r.Undo.Active() && r.Undo.Halted && slices.ContainsFunc(r.tasks, wasStopped) {
			until = max(until, r.Undo.GraceUntil)
		}
	}
	return until
}
