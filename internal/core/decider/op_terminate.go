package decider

import (
	"cmp"
	"fmt"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// terminateTask ends the run with the status and output that it names.
type terminateTask struct{ ordinary }

func (terminateTask) act(d *Decision, t *state.Task, _ *plan.Node) {
	input := d.Open(t.Input)
	switch model.WorkflowStatus(text(input, "terminationStatus")) {
	case model.WorkflowCompleted, model.WorkflowFailed, model.WorkflowTerminated:
	default:
		d.fail(t, model.TaskFailed, "The input 'terminationStatus' must be COMPLETED, FAILED or TERMINATED")
		return
	}
	output := jsonv.Get(input, "workflowOutput")
	if jsonv.IsNull(output) {
		output = nil
	} else if _, isObject := jsonv.AsObject(output); !isObject {
		output = jsonv.NewObject("output", output)
	}
	if d.succeed(t, output); t.Status.Successful() {
		d.markSettled(t)
		d.run.Terminator, t.Branched = t.N, true
		d.endByTerminator()
		if t.InSkill != 0 && text(input, "terminationStatus") == string(model.WorkflowFailed) {
			d.skills.failed(d.attempts.get(t.InSkill))
		}
	}
}

// isTerminator reports whether an attempt is a TERMINATE that has done its work. The flow never passes one.
func isTerminator(t *state.Task) bool {
	return t.Type == model.TypeTerminate && t.Status == model.TaskCompleted && t.Branched && !t.Retired
}

// waitsOnlyForTerminator reports whether a run that was reopened beside its TERMINATE has only waiting operators and deferred batches left.
func (d *Decision) waitsOnlyForTerminator() bool {
	if d.run.Terminator == 0 || d.run.HasPending && !d.agenda.loaded {
		return false
	}
	for t := range d.attempts.paged(state.Select{Open: true}) {
		if !waitsOnOthers(d.node(t)) && !t.Deferred {
			return false
		}
	}
	return true
}

// releaseOrComplete gives a retried batch its turn before the run ends, since one that stands at a TERMINATE never makes room.
func (d *Decision) releaseOrComplete() {
	for t := range d.attempts.paged(state.Select{Open: true}) {
		if t.Deferred {
			boundary := d.attempts.edit(d.attempts.get(t.Boundary))
			d.releaseBatches(boundary, boundary.Each.Running()+1)
			return
		}
	}
	d.complete()
}

func (d *Decision) endByTerminator() {
	t := d.attempts.get(d.run.Terminator)
	input := d.Open(t.Input)
	status := model.WorkflowStatus(text(input, "terminationStatus"))
	reason := cmp.Or(text(input, "terminationReason"), fmt.Sprintf("Workflow is %s by TERMINATE task: %s", status, t.ID()))
	d.end(ending{status: status, reason: reason})
}
