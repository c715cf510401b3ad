package validate

import (
	"slices"
	"strings"
	"unicode"

	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// What an expression can read of a run and of a task. The decider's tests hold these to what it gives.
var (
	WorkflowMembers = []string{
		"input", "output", "variables", "status", "workflowId", "workflowType", "version", "schemaVersion", "correlationId",
		"partition", "parentWorkflowId", "parentWorkflowTaskId", "reasonForIncompletion",
	}
	TaskMembers = []string{
		"input", "output", "status", "taskType", "taskDefName", "taskId", "idempotencyKey", "referenceTaskName", "retryCount", "iteration", "pollCount",
		"workerId", "correlationId", "workflowInstanceId", "scheduledTime", "startTime", "endTime", "callbackAfterSeconds", "reasonForIncompletion",
	}
)

// addedInputs are what the server adds to the input of a failure workflow, or of a run that a schedule, an event or a parent starts.
var addedInputs = []string{
	"workflowId", "reason", "failureStatus", "failureTaskId", "failedWorkflow",
	"_startedByScheduler", "_scheduledTime", "_executedTime", "_executionId", "_schedulerCron",
	"conductor.event.messageId", "conductor.event.name", "_systemMetadata",
}

// warnOfReads checks the expressions of an object for what they cannot find. The reader is nil for the workflow's output.
func (o *outline) warnOfReads(r *report, at *path, object model.Object, reader *step) {
	for _, use := range expr.Unclosed(jsonv.NewDoc(object)) {
		r.add(at.field(use.At), "${%.80s has no closing brace, so it stays as text; write $${ for a literal ${", use.Expression)
	}
	for at, use := range o.uses(at, object) {
		switch target := o.byRef[use.Root]; {
		case use.UnknownFunction:
			r.add(at, "${%.200s} is always null, because it calls a function that paths do not have", use.Expression)
		case use.Root == "workflow":
			o.warnOfWorkflowRead(r, at, use)
		case target == nil:
		case len(use.Names) > 1 && !slices.Contains(TaskMembers, use.Names[1]):
			r.add(at, "${%.200s} is always null, because a task has no %.80q%s", use.Expression, use.Names[1], suggestion(use.Names[1], TaskMembers))
		default:
			o.warnOfOrder(r, at, use, target, reader)
		}
	}
}

func (o *outline) warnOfWorkflowRead(r *report, at *path, use expr.Use) {
	switch names := use.Names; {
	case len(names) < 2 || names[1] == "env" || names[1] == "secrets":
	case !slices.Contains(WorkflowMembers, names[1]):
		r.add(at, "${%.200s} is always null, because a workflow has no %.80q%s", use.Expression, names[1], suggestion(names[1], WorkflowMembers))
	case names[1] == "input" && len(names) > 2 && len(o.def.InputParameters) > 0 && !o.inputs()[names[2]]:
		r.add(at, "${%.200s} reads %.80q, which the workflow's inputParameters do not list", use.Expression, names[2])
	}
}

// suggestion names the member that a mistaken one starts with, such as output for outputs and outputData.
func suggestion(mistaken string, members []string) string {
	for _, name := range members {
		if strings.HasPrefix(strings.ToLower(mistaken), strings.ToLower(name)) {
			return "; write " + name
		}
	}
	return ", only " + strings.Join(members, ", ")
}

// inputs has each key that the definition says a run's input can have.
func (o *outline) inputs() map[string]bool {
	if o.knownInputs != nil {
		return o.knownInputs
	}
	template, _ := jsonv.AsObject(jsonv.NewDoc(o.def.InputTemplate))
	declared, _ := member(model.Value(o.def.InputSchema).Data, "properties")
	properties, _ := jsonv.AsObject(declared)
	o.knownInputs = map[string]bool{}
	names := slices.Concat(addedInputs, o.def.InputParameters, template.Keys(), properties.Keys())
	for _, entry := range o.def.InputParameters { // people also write "order.id", "id [optional]" or a form's JSON there
		names = append(names, strings.FieldsFunc(entry, func(r rune) bool {
			return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '-'
		})...)
	}
	for _, name := range names {
		o.knownInputs[name] = true
	}
	return o.knownInputs
}
