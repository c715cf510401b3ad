package model

// GroupPrefix starts an assignee that stands for every member of a group.
const GroupPrefix = "group:"

// Approval is an open HUMAN task.
type Approval struct {
	TaskID       string `json:"taskId"`
	WorkflowID   string `json:"workflowId"`
	WorkflowName string `json:"workflowName"`
	Ref          string `json:"ref"`
	Title        string `json:"title,omitzero"`
	// Assignees are names of people or keys, or groups after GroupPrefix. Without any, every worker may answer.
	Assignees []string `json:"assignees,omitempty"`
	// Form is a JSON Schema of the answer's output.
	Form Object `json:"form,omitzero"`
	// Input is the rest of the task's input.
	Input Object `json:"input"`
	Since int64  `json:"since"`
}

// Answer ends a HUMAN task.
type Answer struct {
	// Status is COMPLETED, which is the default, or FAILED.
	Status TaskStatus `json:"status,omitzero"`
	Output Object     `json:"output,omitzero"`
	Reason string     `json:"reason,omitzero"`
}
