package decider

import (
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/conceal"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

const (
	failureWorkflowKey = "conductor.failure_workflow"
	// maxFailedAttempts is the most attempts that a failure workflow's input lists. A larger run is passed without them.
	maxFailedAttempts = 20_000
)

func (d *Decision) startFailureWorkflow(cause *state.Task) {
	def := d.plan().Def
	name := model.Value(def.FailureWorkflow)
	id := state.DerivedID(fmt.Sprintf("failure:%s:%d", d.run.ID, d.run.LastMessage))
	flaw := try(func() {
		if name = d.failureWorkflowName(name); name == "" {
			return
		}
		if d.run.Depth >= d.Limits.WorkflowDepth {
			abort("failure workflows are nested past the greatest depth of %d (--max-workflow-depth)", d.Limits.WorkflowDepth)
		}
		input := overlay(d.payloads.object(d.run.Input), jsonv.NewObject(
			"workflowId", d.run.ID, "reason", nullIfEmpty(d.run.Reason), "failureStatus", string(d.run.Status)))
		if cause != nil {
			input.Set("failureTaskId", cause.ID())
		}
		input.Set("failedWorkflow", jsonv.Raw(conceal.Within(d.wholeExecution())))
		request := jsonv.NewObject("name", name, "input", input)
		if def.FailureWorkflowVersion != nil {
			request.Set("version", number(*def.FailureWorkflowVersion))
		}
		d.children.launch(id, state.Cleanup, 0, d.run.Span(), request)
	})
	switch {
	case flaw != "":
		d.noteFailureWorkflow(failureWorkflowError(flaw))
	case name != "":
		d.noteFailureWorkflow(id)
	}
}

// failureWorkflowName resolves a name that is taken from the input, as $workflow.input.x or as an expression.
func (d *Decision) failureWorkflowName(name string) string {
	if strings.HasPrefix(name, "$workflow.") {
		name = "${" + name[1:] + "}"
	}
	return text(jsonv.NewObject("name", d.expressions.expand(expr.Compile(name), nil, "", "the failureWorkflow")), "name")
}

func (d *Decision) wholeExecution() jsonv.Raw {
	writer := render.NewWriter(d, &d.run)
	writer.Unmasked = true
	const most = MaxPayloadBytes / 2
	if tasks := d.Select(state.Select{Limit: maxFailedAttempts + 1}); len(tasks) <= maxFailedAttempts && render.Size(d, tasks, most) < most {
		if whole := writer.Workflow(nil, tasks); len(whole) < most {
			return whole
		}
	}
	return writer.Workflow(nil, nil)
}

func (d *Decision) noteFailureWorkflow(note string) {
	output := d.payloads.object(d.run.Output)
	output.Set(failureWorkflowKey, note)
	d.run.Output = state.Payload{Data: jsonv.Encode(output)}
}

func (d *Decision) failureWorkflowRefused(report *state.Report) {
	if text(d.Open(d.run.Output), failureWorkflowKey) == report.LaunchID {
		d.noteFailureWorkflow(failureWorkflowError(report.Refusal))
	}
}

func failureWorkflowError(cause string) string {
	return "Error workflow failed to start. reason: " + clipReason(cause)
}
