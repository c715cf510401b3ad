package render

import (
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// Workflow appends the run as the API's Workflow, with the given attempts.
func (w *Writer) Workflow(dst []byte, tasks []*state.Task) []byte {
	r := w.run
	o := object(jsonv.AppendString(append(dst, `{"workflowId":`...), r.ID)).
		text("workflowName", r.Name).count("workflowVersion", r.Version).text("status", string(r.Status)).
		number("createTime", r.StartTime).number("startTime", r.StartTime).number("updateTime", r.UpdateTime).
		number("endTime", r.EndTime).number("lastRetriedTime", r.LastRetried).count("priority", r.Priority)
	o = w.payloads(o).raw("taskToDomain", jsonv.Encode(TextMap(r.Domains))).
		list("failedReferenceTaskNames", r.FailedRefs).list("failedTaskNames", r.FailedNames).list("history", nil).
		flag("rateLimited", r.Waiting).optional("rateLimitKey", r.RateLimitKey).optional("fairnessKey", r.FairnessKey).
		optional("correlationId", r.CorrelationID).optional("partition", r.Partition).optional("idempotencyKey", r.IdempotencyKey).
		optional("createdBy", r.CreatedBy).optional("reasonForIncompletion", r.Reason).optional("event", r.Origin.Event).labels(r.Labels).
		optional("traceId", r.Trace.TraceID()).optional("compensation", string(r.Undo.Status))
	if used := r.Tokens.All(); used.TotalTokens > 0 {
		o = o.raw("tokenUsage", graph.Must(wire.Encode(used)))
	}
	if r.ParentID != "" {
		o = o.text("parentWorkflowId", r.ParentID).text("parentWorkflowTaskId", r.ParentAttemptID()).optional("parentNamespace", r.Caller.Namespace)
	}
	return append(object(w.Tasks(o.key("tasks"), graph.BySeq(tasks))).raw("workflowDefinition", w.source.Plan(r.Plan).Shown), '}')
}

// Tasks appends a list of attempts, in the order given.
func (w *Writer) Tasks(dst []byte, tasks []*state.Task) []byte {
	dst = append(dst, '[')
	for i, t := range tasks {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = w.Task(dst, t)
		if w.stream != nil {
			dst = w.stream.Spill(dst)
		}
	}
	return append(dst, ']')
}

// State appends the run as the API's RunState.
func (w *Writer) State(dst []byte, withOutput, withVariables bool) []byte {
	r := w.run
	o := object(jsonv.AppendString(append(dst, `{"workflowId":`...), r.ID)).optional("correlationId", r.CorrelationID).text("status", string(r.Status))
	if withOutput {
		o = w.value(o.key("output"), w.assembler.Open(r.Output), r.Masked)
	}
	if withVariables {
		o = w.value(o.key("variables"), w.assembler.Open(r.Variables), r.Masked)
	}
	return append(o, '}')
}

// End appends the run as the API's RunEnd.
func (w *Writer) End(dst []byte) []byte {
	r := w.run
	o := object(jsonv.AppendString(append(dst, `{"workflowId":`...), r.ID)).text("status", string(r.Status)).optional("reasonForIncompletion", r.Reason)
	return append(w.value(o.key("output"), w.assembler.Open(r.Output), r.Masked), '}')
}

// Answer is what the replies of calls that wait have in common.
type Answer struct {
	Strategy  model.ReturnStrategy
	RequestID string
	Target    *state.Run
	TimedOut  bool
}

func (w *Writer) answer(a Answer) object {
	return object(jsonv.AppendString([]byte(`{"responseType":`), string(a.Strategy))).
		text("targetWorkflowId", a.Target.ID).text("targetWorkflowStatus", string(a.Target.Status)).
		text("requestId", a.RequestID).flag("signalTimeout", a.TimedOut).text("workflowId", w.run.ID).
		optional("correlationId", w.run.CorrelationID).count("priority", w.run.Priority).optional("createdBy", w.run.CreatedBy)
}

// WorkflowRun returns the run as the API's WorkflowRun.
func (w *Writer) WorkflowRun(a Answer, tasks []*state.Task) []byte {
	r := w.run
	o := w.answer(a).text("status", string(r.Status)).number("createTime", r.StartTime).number("updateTime", r.UpdateTime)
	return append(w.Tasks(w.payloads(o).key("tasks"), graph.BySeq(tasks)), '}')
}

// TaskRun returns one of the run's attempts as the API's TaskRun.
func (w *Writer) TaskRun(a Answer, t *state.Task) []byte {
	o := w.answer(a).text("status", string(w.Status(t))).number("createTime", t.ScheduledTime).number("updateTime", t.UpdateTime)
	o = w.value(o.key("input"), w.assembler.Input(t), t.Masked)
	o = w.value(o.key("output"), w.assembler.Output(t), t.Masked).
		text("taskId", t.ID()).text("taskType", t.Type).text("taskDefName", t.DefName).text("referenceTaskName", t.Name()).
		text("workflowType", t.Workflow).count("retryCount", t.RetryCount).
		optional("retriedTaskId", t.PreviousID()).optional("reasonForIncompletion", t.Reason)
	return append(o, '}')
}
