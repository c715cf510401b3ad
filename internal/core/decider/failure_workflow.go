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
	// FailureWorkflowKey is where a run's output has the id of its failure workflow, or why that did not start.
	FailureWorkflowKey = "conductor.failure_workflow"
	// maxFailedAttempts is the most attempts that a failure workflow's input lists. A larger run is passed without them.
	maxFailedAttempts = 20_000
)

func (c *children) startFailureWorkflow(cause *state.Task) {
	def := c.d.plan().Def
	name := model.Value(def.FailureWorkflow)
	id := state.DerivedID(fmt.Sprintf("failure:%s:%d", c.d.run.ID, c.d.run.LastMessage))
	flaw := try(func() {
		if name = c.failureWorkflowName(name); name == "" {
			return
		}
		if c.d.run.Depth >= c.d.Limits.WorkflowDepth {
			abort("failure workflows are nested past the greatest depth of %d (--max-workflow-depth)", c.d.Limits.WorkflowDepth)
		}
		// The failure workflow inherits the run's secrets, and its tasks pass these on as a report.
		reason, record := expr.DisarmText(c.d.run.Reason), expr.Disarm(conceal.Within(c.wholeExecution()), expr.AnySecret)
		input := c.d.payloads.object(c.d.run.Input).SetAll(jsonv.NewObject(
			"workflowId", c.d.run.ID, "reason", jsonv.OrNull(reason), "failureStatus", string(c.d.run.Status)))
		if cause != nil {
			input.Set("failureTaskId", cause.ID())
		}
		input.Set("failedWorkflow", jsonv.Raw(record))
		request := jsonv.NewObject("name", name, "input", input)
		if def.FailureWorkflowVersion != nil {
			request.Set("version", number(*def.FailureWorkflowVersion))
		}
		c.launch(c.newLaunch(id, state.Cleanup, 0, c.d.run.Span(), request), request)
	})
	switch {
	case flaw != "":
		c.noteFailureWorkflow(failureWorkflowError(flaw))
	case name != "":
		c.noteFailureWorkflow(id)
	}
}

// failureWorkflowName resolves a name that is taken from the input, as $workflow.input.x or as an expression.
func (c *children) failureWorkflowName(name string) string {
	if strings.HasPrefix(name, "$workflow.") {
		name = "${" + name[1:] + "}"
	}
	return text(jsonv.NewObject("name", c.d.expressions.expand(expr.Compile(name), nil, "", "the failureWorkflow")), "name")
}

func (c *children) wholeExecution() jsonv.Raw {
	writer := render.NewWriter(c.d, &c.d.run)
	writer.Unmasked = true
	const most = MaxPayloadBytes / 2
	if tasks := c.d.Select(state.Select{Limit: maxFailedAttempts + 1}); len(tasks) <= maxFailedAttempts && render.Size(c.d, tasks, most) < most {
		if whole := writer.Workflow(nil, tasks); len(whole) < most {
			return whole
		}
	}
	return writer.Workflow(nil, nil)
}

func (c *children) noteFailureWorkflow(note string) {
	output := c.d.payloads.object(c.d.run.Output)
	output.Set(FailureWorkflowKey, note)
	c.d.run.Output = state.Payload{Data: jsonv.Encode(output)}
}

func (c *children) failureWorkflowRefused(report *state.Report) {
	if text(c.d.Open(c.d.run.Output), FailureWorkflowKey) == report.LaunchID {
		c.noteFailureWorkflow(failureWorkflowError(report.Refusal))
	}
}

func failureWorkflowError(cause string) string {
	return "Error workflow failed to start. reason: " + clipReason(cause)
}
