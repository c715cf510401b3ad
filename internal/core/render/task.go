package render

import (
	"cmp"
	"strconv"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Task appends an attempt as the API's Task.
func (w *Writer) Task(dst []byte, t *state.Task) []byte { return w.task(dst, t, w.assembler.Input(t)) }

// TaskWithInput is Task with another input, such as one whose secrets are revealed, and with what only a poll is given.
func (w *Writer) TaskWithInput(dst []byte, t *state.Task, input []byte, runtimeMetadata *jsonv.Object) []byte {
	dst = w.task(dst, t, jsonv.Raw(input))
	if runtimeMetadata.Len() == 0 {
		return dst
	}
	return append(jsonv.Append(object(dst[:len(dst)-1]).key("runtimeMetadata"), runtimeMetadata), '}')
}

func (w *Writer) task(dst []byte, t *state.Task, input any) []byte {
	node := graph.NodeOf(w.source, t)
	status, endTime := w.Status(t), t.EndTime
	if status != t.Status {
		endTime = w.run.EndTime
	}
	o := object(jsonv.AppendString(append(dst, `{"taskId":`...), t.ID())).
		text("taskType", t.Type).text("taskDefName", t.DefName).text("referenceTaskName", t.Name()).
		text("workflowInstanceId", t.RunID).text("workflowType", t.Workflow).text("status", string(status))
	o = w.value(o.key("inputData"), input, t.Masked)
	o = w.value(o.key("outputData"), w.assembler.Output(t), t.Masked).
		count("seq", t.Seq).count("retryCount", t.RetryCount).count("pollCount", t.PollCount).count("iteration", graph.Iteration(t)).
		number("scheduledTime", t.ScheduledTime).number("startTime", t.StartTime).number("firstStartTime", graph.FirstStart(t)).
		number("endTime", endTime).number("updateTime", t.UpdateTime).number("queueWaitTime", elapsed(t.ScheduledTime, t.StartTime)).
		number("startDelayInSeconds", t.StartDelay).number("callbackAfterSeconds", t.CallbackAfter).
		number("responseTimeoutSeconds", node.Def.ResponseTimeoutSeconds).
		count("rateLimitPerFrequency", node.Def.RateLimitPerFrequency).
		number("rateLimitFrequencyInSeconds", node.Def.RateLimitFrequencyInSeconds).count("workflowPriority", t.Priority).
		flag("retried", t.Retried).flag("executed", t.Final()).flag("callbackFromWorker", true).
		flag("subworkflowChanged", false).flag("loopOverTask", graph.Iteration(t) > 0).
		optional("correlationId", t.CorrelationID).optional("workerId", t.WorkerID).optional("domain", t.Domain).
		optional("partition", t.Partition).optional("retriedTaskId", t.PreviousID()).optional("reasonForIncompletion", t.Reason).
		optional("completedBy", t.CompletedBy)
	if t.Child.Started() {
		o = o.text("subWorkflowId", t.Child.ID).optional("subWorkflowNamespace", t.Child.Namespace)
	} else if t.AgentRun != "" {
		o = o.text("subWorkflowId", t.AgentRun)
	}
	if o = o.optional("undoes", undoneID(t)); t.Undone {
		o = o.flag("undone", true)
	}
	if t.Fork != 0 {
		o = o.text("parentTaskId", t.ForkID())
	}
	if node.Kind == model.TypeHTTP {
		o = o.optional("executionNameSpace", model.Value(node.Def.ExecutionNameSpace)).
			optional("isolationGroupId", model.Value(node.Def.IsolationGroupID))
	}
	masked := t.Masked
	if w.Unmasked {
		masked = nil
	}
	if node.Kind == model.TypeSimple {
		o = o.text("idempotencyKey", IdempotencyKey(t))
	}
	for name, value := range t.Span().Headers {
		o = o.text(name, value)
	}
	if t.Checkpoint != nil {
		o = o.raw("checkpoint", jsonv.MaskEncoded(t.Checkpoint, masked))
	}
	o = w.definition(o.raw("executionMetadata", []byte("{}")).key("workflowTask"), t, masked)
	return append(o.raw("taskDefinition", w.shown(node.DefJSON())), '}')
}

// definition appends an attempt's workflowTask. Dynamic children share one that lacks their ref and parameters.
func (w *Writer) definition(dst object, t *state.Task, masked []string) object {
	shared := w.shown(graph.NodeOf(w.source, t).JSON())
	if !t.Forked() {
		return append(dst, shared...)
	}
	head, params, tail := graph.ChildDefinition(dst, shared, t)
	return append(w.value(head, w.assembler.Open(params), masked), tail...)
}

// undoneID is the id of the attempt that an attempt undoes, if any.
func undoneID(t *state.Task) string {
	if t.Undoes == 0 {
		return ""
	}
	return state.TaskAddress{Run: t.Run, N: t.Undoes}.ID()
}

// IdempotencyKey is the same for all attempts at one piece of work.
func IdempotencyKey(t *state.Task) string {
	key := state.TaskAddress{Run: t.Run, N: cmp.Or(t.FirstAttempt, t.N)}.ID()
	if t.Reruns > 0 {
		key += "-" + strconv.Itoa(t.Reruns)
	}
	return key
}

// taskBytes is about what a rendered attempt holds besides its payloads and definitions.
const taskBytes = 1024

// Size returns about how many bytes attempts render to, not counting what is assembled. It stops counting past limit.
func Size(source graph.Source, tasks []*state.Task, limit int) (size int) {
	for _, t := range tasks {
		node := graph.NodeOf(source, t)
		size += taskBytes + len(t.Reason) + len(t.Checkpoint) + len(node.JSON()) + len(node.DefJSON())
		for _, payload := range t.Payloads() {
			if !payload.Empty() {
				size += len(source.Open(*payload).Bytes())
			}
		}
		if size > limit {
			break
		}
	}
	return size
}
