package model

// SummaryTimeLayout is the form of the times in summaries, which are in UTC.
const SummaryTimeLayout = "2006-01-02T15:04:05.000Z"

// SearchResult is one page of matches.
type SearchResult[T any] struct {
	TotalHits int64 `json:"totalHits"`
	Results   []T   `json:"results"`
}

// WorkflowSummary is a run as search lists it. Input and Output are text such as {a=1}.
type WorkflowSummary struct {
	WorkflowID                       string            `json:"workflowId"`
	WorkflowType                     string            `json:"workflowType"`
	Version                          int               `json:"version"`
	Status                           WorkflowStatus    `json:"status"`
	Priority                         int               `json:"priority"`
	StartTime                        string            `json:"startTime"`
	UpdateTime                       string            `json:"updateTime"`
	EndTime                          string            `json:"endTime,omitzero"`
	ExecutionTime                    int64             `json:"executionTime"`
	Input                            string            `json:"input"`
	Output                           string            `json:"output"`
	InputSize                        int               `json:"inputSize"`
	OutputSize                       int               `json:"outputSize"`
	CorrelationID                    *string           `json:"correlationId,omitzero"`
	Partition                        string            `json:"partition,omitzero"`
	Compensation                     Compensation      `json:"compensation,omitzero"`
	ReasonForIncompletion            string            `json:"reasonForIncompletion,omitzero"`
	Event                            string            `json:"event,omitzero"`
	CreatedBy                        string            `json:"createdBy,omitzero"`
	IdempotencyKey                   string            `json:"idempotencyKey,omitzero"`
	FailedReferenceTaskNames         string            `json:"failedReferenceTaskNames"` // joined by commas
	FailedTaskNames                  []string          `json:"failedTaskNames"`
	TaskToDomain                     map[string]string `json:"taskToDomain"`
	ParentWorkflowID                 string            `json:"parentWorkflowId"`
	Classifier                       string            `json:"classifier"`
	Labels                           map[string]string `json:"labels,omitempty"`
	ExternalInputPayloadStoragePath  string            `json:"externalInputPayloadStoragePath,omitzero"`
	ExternalOutputPayloadStoragePath string            `json:"externalOutputPayloadStoragePath,omitzero"`
}

// TaskSummary is a task as search lists it. Input and Output are text such as {a=1}.
type TaskSummary struct {
	TaskID                           string     `json:"taskId"`
	TaskType                         string     `json:"taskType"`
	TaskDefName                      string     `json:"taskDefName"`
	WorkflowID                       string     `json:"workflowId"`
	WorkflowType                     string     `json:"workflowType"`
	Status                           TaskStatus `json:"status"`
	WorkflowPriority                 int        `json:"workflowPriority"`
	ScheduledTime                    string     `json:"scheduledTime"`
	StartTime                        string     `json:"startTime"`
	UpdateTime                       string     `json:"updateTime"`
	EndTime                          string     `json:"endTime"`
	ExecutionTime                    int64      `json:"executionTime"`
	QueueWaitTime                    int64      `json:"queueWaitTime"`
	Input                            string     `json:"input"`
	Output                           string     `json:"output"`
	CorrelationID                    *string    `json:"correlationId,omitzero"`
	Domain                           string     `json:"domain,omitzero"`
	WorkerID                         string     `json:"workerId,omitzero"`
	ReasonForIncompletion            string     `json:"reasonForIncompletion,omitzero"`
	ExternalInputPayloadStoragePath  string     `json:"externalInputPayloadStoragePath,omitzero"`
	ExternalOutputPayloadStoragePath string     `json:"externalOutputPayloadStoragePath,omitzero"`
}
