package decider

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/jsonv"
	"github.com/attacca-engine/attacca/internal/plan"
	"github.com/attacca-engine/attacca/internal/state"
	"github.com/attacca-engine/attacca/model"
)

const maxVariablesBytes = 256 << 10

type noopTask struct{ ordinary }

func (noopTask) input(*Decision, *state.Task, *plan.Node) *jsonv.Object { return jsonv.NewObject() }

func (noopTask) act(d *Decision, t *state.Task, _ *plan.Node) { d.succeed(t, nil) }

type setVariable struct{ ordinary }

func (setVariable) act(d *Decision, t *state.Task, _ *plan.Node) {
	variables, err := d.variablesWith(d.Open(t.Input))
	if err != nil {
		d.fail(t, model.TaskFailedWithTerminalError, err.Error())
		return
	}
	d.run.Variables, d.run.UpdateTime = variables, d.Now
	d.succeed(t, nil)
}

// variablesWith returns the run's variables with some overwritten.
func (d *Decision) variablesWith(values any) (state.Payload, error) {
	data, err := jsonv.EncodeLimit(overlay(d.object(d.run.Variables), values), maxVariablesBytes)
	if err != nil {
		return state.Payload{}, fmt.Errorf("the variables of workflow %s would pass the limit of %d KB: %w", d.run.ID, maxVariablesBytes>>10, err)
	}
	return state.Payload{Data: data}, nil
}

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
	output := member(input, "workflowOutput")
	if jsonv.IsNull(output) {
		output = nil
	} else if _, isObject := jsonv.AsObject(output); !isObject {
		output = jsonv.NewObject("output", output)
	}
	if d.succeed(t, output); t.Status.Successful() {
		d.markSettled(t)
		d.run.Terminator, t.Branched = t.N, true
		if d.endByTerminator(); t.InSkill != 0 && d.run.Status == model.WorkflowFailed {
			d.skillFailed(d.record(t.InSkill))
		}
	}
}

// isTerminator reports whether a record is a TERMINATE that has done its work. The flow never passes one.
func isTerminator(t *state.Task) bool {
	return t.Type == model.TypeTerminate && t.Status == model.TaskCompleted && t.Branched && !t.Retired
}

// heldByTerminator reports whether a run that was reopened beside its TERMINATE has only waiting operators left.
func (d *Decision) heldByTerminator() bool {
	if d.run.Terminator == 0 || d.run.Owing && !d.agendaLoaded {
		return false
	}
	for page := (state.Select{Open: true, Limit: 16}); ; {
		open := d.Select(page)
		if len(open) == 0 {
			return true
		}
		if slices.ContainsFunc(open, func(t *state.Task) bool { return !waitsOnOthers(d.node(t)) }) {
			return false
		}
		page.After = open[len(open)-1].N
	}
}

func (d *Decision) endByTerminator() {
	t := d.record(d.run.Terminator)
	input := d.Open(t.Input)
	status := model.WorkflowStatus(text(input, "terminationStatus"))
	reason := cmp.Or(text(input, "terminationReason"), fmt.Sprintf("Workflow is %s by TERMINATE task: %s", status, t.ID()))
	d.end(ending{status: status, reason: reason})
}
