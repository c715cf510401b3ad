package agent

import (
	"cmp"

	"github.com/attacca-engine/attacca/internal/core/agent/step"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// newsOf gives an AGENT task its status and output, which has the shapes of the A2A protocol.
func newsOf(status *model.AgentStatus, sessionID string) decider.AgentNews {
	id, contextID := status.ExecutionID, cmp.Or(sessionID, status.ExecutionID)
	news, state := decider.AgentNews{Status: model.TaskInProgress}, "working"
	output := jsonv.NewObject("executionId", id, "agentName", status.AgentName, "agentStartTime", jsonv.Int(status.StartTime), "waiting", status.IsWaiting)
	var text string
	var data any
	switch {
	case status.IsWaiting:
		pending := jsonv.Raw(entries.Encode(status.PendingTool))
		news.Status, state, text, data = model.TaskCompleted, "input-required", status.PendingTool.Title, jsonv.NewObject("pendingTool", pending)
		output.Set("pendingTool", pending)
	case status.Status == model.WorkflowCompleted:
		data = jsonv.NewDoc(status.Output)
		news.Status, state, text = model.TaskCompleted, "completed", step.Text(jsonv.Get(data, "result"))
		output.Set("output", data)
	case status.IsComplete:
		news.Status, state, text = model.TaskFailed, "failed", cmp.Or(status.ReasonForIncompletion, "The agent's run is "+string(status.Status))
		if news.Reason = text; status.Status == model.WorkflowTerminated {
			news.Status, state = model.TaskCanceled, "canceled"
		}
	}
	if status.IsComplete {
		output.Set("agentEndTime", jsonv.Int(status.EndTime))
	}
	var parts []any
	if text != "" {
		parts = append(parts, jsonv.NewObject("kind", "text", "text", text))
		output.Set("text", text)
	}
	if data != nil {
		parts = append(parts, jsonv.NewObject("kind", "data", "data", data))
	}
	taskStatus := jsonv.NewObject("state", state)
	task := jsonv.NewObject("kind", "task", "id", id, "contextId", contextID, "status", taskStatus)
	if state == "completed" {
		artifacts := []any{jsonv.NewObject("artifactId", id+"-result", "parts", parts)}
		task.Set("artifacts", artifacts)
		output.Set("artifacts", artifacts)
	} else if parts != nil {
		message := jsonv.NewObject("kind", "message", "role", "agent", "messageId", id+"-agent-message", "taskId", id, "contextId", contextID, "parts", parts)
		taskStatus.Set("message", message)
		output.Set("agentMessage", message)
	}
	news.Output = jsonv.Encode(output.SetAll(jsonv.NewObject("state", state, "taskId", id, "contextId", contextID, "task", task)))
	return news
}
