package render

import (
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/expr"
	"github.com/attacca-engine/attacca/internal/jsonv"
	"github.com/attacca-engine/attacca/internal/state"
	"github.com/attacca-engine/attacca/model"
)

// WorkflowSummary returns a run, whose payloads are loaded, as search lists it.
func WorkflowSummary(r *state.Run) []byte {
	input, output := summaryText(r.Input.Data, r.Masked), summaryText(r.Output.Data, r.Masked)
	o := object(jsonv.AppendString([]byte(`{"workflowId":`), r.ID)).
		text("workflowType", r.Name).count("version", r.Version).text("status", string(r.Status)).count("priority", r.Priority).
		text("startTime", isoTime(r.StartTime)).text("updateTime", isoTime(r.UpdateTime)).
		number("executionTime", elapsed(r.StartTime, r.EndTime)).
		text("input", input).text("output", output).count("inputSize", len(input)).count("outputSize", len(output)).
		optional("correlationId", r.CorrelationID).optional("reasonForIncompletion", r.Reason).
		optional("createdBy", r.CreatedBy).optional("idempotencyKey", r.IdempotencyKey).optional("event", r.Origin.Event).labels(r.Labels).
		text("failedReferenceTaskNames", strings.Join(r.FailedRefs, ",")).list("failedTaskNames", r.FailedNames).
		raw("taskToDomain", jsonv.Encode(TextMap(r.Domains))).text("parentWorkflowId", r.ParentID).text("classifier", r.Classifier)
	if r.EndTime != 0 {
		o = o.text("endTime", isoTime(r.EndTime))
	}
	return append(o, '}')
}

// TaskSummary returns a record as search lists it, with the given status, input and output, which it masks.
func TaskSummary(t *state.Task, status model.TaskStatus, input, output []byte) []byte {
	o := object(jsonv.AppendString([]byte(`{"taskId":`), t.ID())).
		text("taskType", t.Type).text("taskDefName", t.DefName).text("workflowId", t.RunID).text("workflowType", t.Workflow).
		text("status", string(status)).count("workflowPriority", t.Priority).
		text("scheduledTime", isoTime(t.ScheduledTime)).text("startTime", isoTime(t.StartTime)).
		text("updateTime", isoTime(t.UpdateTime)).text("endTime", isoTime(t.EndTime)).
		number("executionTime", elapsed(t.StartTime, t.EndTime)).number("queueWaitTime", queueWait(t)).
		text("input", summaryText(input, t.Masked)).text("output", summaryText(output, t.Masked)).
		optional("correlationId", t.CorrelationID).optional("domain", t.Domain).optional("reasonForIncompletion", t.Reason)
	return append(o, '}')
}

func summaryText(data []byte, masked []string) string {
	return expr.Text(jsonv.Raw(mask(data, masked)))
}

func isoTime(millis int64) string {
	return time.UnixMilli(millis).UTC().Format(model.SummaryTimeLayout)
}

func elapsed(start, end int64) int64 {
	if start == 0 {
		return 0
	}
	return max(end-start, 0)
}
