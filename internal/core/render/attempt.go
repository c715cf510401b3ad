package render

import (
	"fmt"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Attempt returns an attempt in brief. It loads no large payload.
func (w *Writer) Attempt(t *state.Task) model.Attempt {
	attempt := model.Attempt{
		TaskID: t.ID(), Number: t.N, Ref: t.PlanRef(), TaskType: t.Type, Status: w.Status(t), RetryCount: t.RetryCount, Retried: t.Retried,
		ScheduledTime: t.ScheduledTime, StartTime: t.StartTime, EndTime: t.EndTime, WorkerID: t.WorkerID,
		ReasonForIncompletion: fmt.Sprintf("%.1000s", t.Reason), Iteration: t.Loop.Pass, Width: t.Fan.Width, InBatch: t.Scope.Innermost().Batch,
		Undoes: undoneID(t), Undone: t.Undone, CompletedBy: t.CompletedBy,
	}
	if attempt.Status != t.Status {
		attempt.EndTime = w.run.EndTime
	}
	if common := commonReason(attempt.ReasonForIncompletion); common != attempt.ReasonForIncompletion {
		attempt.CommonReason = common
	}
	if t.Delayed && attempt.Status == model.TaskScheduled || t.BetweenCalls() && attempt.Status == model.TaskInProgress {
		attempt.DelayedUntil = t.ReadyAt
	}
	for _, pass := range t.Scope {
		attempt.Passes = append(attempt.Passes, pass.Number)
	}
	if t.Child.Started() {
		attempt.SubWorkflowID, attempt.SubWorkflowNamespace = t.Child.ID, t.Child.Namespace
	}
	switch {
	case t.Type == model.TypeForEach:
		attempt.Batches = &model.BatchCounts{Total: t.Each.Total, Succeeded: t.Each.Succeeded, Failed: t.Each.Failed}
		if !attempt.Status.Terminal() {
			attempt.Batches.Running = t.Each.Running()
		}
	case t.Type == model.TypeEvent:
		attempt.MessageID = t.EventID()
	case t.Type == model.TypeSwitch && t.Output.Loaded():
		value, _ := jsonv.Member(w.source.Open(state.Payload{Data: w.Output(t)}), "selectedCase")
		if selected, ok := jsonv.AsString(value); ok {
			attempt.SelectedCase = &selected
		}
	case t.Output.Loaded():
		attempt.MessageID = w.MessageIn(t.Output)
	}
	return attempt
}

// MessageIn returns the id of the event with which a handler stamped a payload, if one did.
func (w *Writer) MessageIn(payload state.Payload) string {
	return jsonv.Text(w.source.Open(payload), "conductor.event.messageId")
}
