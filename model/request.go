package model

// StartWorkflowRequest asks for a new run.
type StartWorkflowRequest struct {
	Name                            string              `json:"name"`
	Version                         *int                `json:"version,omitzero"` // nil is the latest
	CorrelationID                   *string             `json:"correlationId,omitzero"`
	Input                           Object              `json:"input"`
	TaskToDomain                    map[string]string   `json:"taskToDomain"`
	WorkflowDef                     *WorkflowDef        `json:"workflowDef,omitzero"`
	Priority                        int                 `json:"priority"`
	ExternalInputPayloadStoragePath string              `json:"externalInputPayloadStoragePath,omitzero"`
	CreatedBy                       string              `json:"createdBy,omitzero"`
	IdempotencyKey                  string              `json:"idempotencyKey,omitzero"`
	IdempotencyStrategy             IdempotencyStrategy `json:"idempotencyStrategy,omitzero"`
	Callbacks                       []Callback          `json:"callbacks,omitempty"`
	Labels                          map[string]string   `json:"labels,omitempty"`
	Partition                       string              `json:"partition,omitzero"`   // the slice of data that the run is about, such as a date
	FairnessKey                     string              `json:"fairnessKey,omitzero"` // runs with the same one share a turn in each queue
}

// WorkflowTestRequest starts a run whose tasks are answered by mocks. Both maps are keyed by task reference name.
type WorkflowTestRequest struct {
	StartWorkflowRequest
	TaskRefToMockOutput    map[string][]TaskMock           `json:"taskRefToMockOutput"`
	SubWorkflowTestRequest map[string]*WorkflowTestRequest `json:"subWorkflowTestRequest"`
}

// TaskMock is the result of one attempt in a test run. Its times are milliseconds.
type TaskMock struct {
	Status        TaskStatus `json:"status,omitzero"`
	Output        Object     `json:"output"`
	ExecutionTime int64      `json:"executionTime"`
	QueueWaitTime int64      `json:"queueWaitTime"`
}

// NewTaskMock returns a mock in which every field has its default.
func NewTaskMock() *TaskMock { return &TaskMock{Status: TaskCompleted} }

// TaskResult is a worker's report on a task.
type TaskResult struct {
	WorkflowInstanceID               string        `json:"workflowInstanceId"`
	TaskID                           string        `json:"taskId"`
	Status                           TaskStatus    `json:"status,omitzero"`
	OutputData                       Object        `json:"outputData"`
	WorkerID                         string        `json:"workerId,omitzero"`
	ReasonForIncompletion            string        `json:"reasonForIncompletion,omitzero"`
	CallbackAfterSeconds             int64         `json:"callbackAfterSeconds"`
	Logs                             []TaskExecLog `json:"logs"`
	ExtendLease                      bool          `json:"extendLease"`
	SubWorkflowID                    string        `json:"subWorkflowId,omitzero"`
	ExternalOutputPayloadStoragePath string        `json:"externalOutputPayloadStoragePath,omitzero"`
	ExecutionMetadata                Object        `json:"executionMetadata,omitzero"`
	SupportsCancellation             bool          `json:"supportsCancellation"`
	// IfOpen asks for a conflict, in place of silence, if the task or its run has ended and the result is not applied.
	// Repeating the result that ended the task, with the same WorkerID, is no conflict.
	IfOpen bool `json:"ifOpen,omitzero"`
}

// RerunRequest runs an ended workflow again, from a task or from the start. A nil input keeps the old one.
type RerunRequest struct {
	ReRunFromTaskID string  `json:"reRunFromTaskId,omitzero"`
	WorkflowInput   Object  `json:"workflowInput,omitzero"`
	TaskInput       Object  `json:"taskInput,omitzero"`
	CorrelationID   *string `json:"correlationId,omitzero"`
}

// SkipTaskRequest gives a skipped task the input and output that later expressions read.
type SkipTaskRequest struct {
	TaskInput  Object `json:"taskInput,omitzero"`
	TaskOutput Object `json:"taskOutput,omitzero"`
}

// StateUpdate sets a run's variables and reports on one of its tasks, in one step.
type StateUpdate struct {
	TaskReferenceName string      `json:"taskReferenceName,omitzero"`
	TaskResult        *TaskResult `json:"taskResult,omitzero"`
	Variables         Object      `json:"variables,omitzero"`
}

// CorrelationSearch asks for the runs that have any of the names and any of the correlation ids.
type CorrelationSearch struct {
	CorrelationIDs []string `json:"correlationIds"`
	WorkflowNames  []string `json:"workflowNames"`
}
