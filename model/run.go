package model

// Workflow is one run of a workflow definition.
type Workflow struct {
	Audit
	WorkflowID                       string            `json:"workflowId"`
	WorkflowName                     string            `json:"workflowName"`
	WorkflowVersion                  int               `json:"workflowVersion"`
	Status                           WorkflowStatus    `json:"status"`
	StartTime                        int64             `json:"startTime"`
	EndTime                          int64             `json:"endTime"`
	Tasks                            []*Task           `json:"tasks"`
	Input                            Object            `json:"input"`
	Output                           Object            `json:"output"`
	Variables                        Object            `json:"variables"`
	TaskToDomain                     map[string]string `json:"taskToDomain"`
	Priority                         int               `json:"priority"`
	LastRetriedTime                  int64             `json:"lastRetriedTime"`
	FailedReferenceTaskNames         []string          `json:"failedReferenceTaskNames"`
	FailedTaskNames                  []string          `json:"failedTaskNames"`
	History                          []*Workflow       `json:"history"`
	RateLimited                      bool              `json:"rateLimited"`
	RateLimitKey                     string            `json:"rateLimitKey,omitzero"`
	FairnessKey                      string            `json:"fairnessKey,omitzero"`
	IdempotencyKey                   string            `json:"idempotencyKey,omitzero"`
	WorkflowDefinition               *WorkflowDef      `json:"workflowDefinition,omitzero"`
	CorrelationID                    *string           `json:"correlationId,omitzero"`
	Partition                        string            `json:"partition,omitzero"`
	ParentWorkflowID                 string            `json:"parentWorkflowId,omitzero"`
	ParentWorkflowTaskID             string            `json:"parentWorkflowTaskId,omitzero"`
	ParentNamespace                  string            `json:"parentNamespace,omitzero"` // if it is not the run's own
	Compensation                     Compensation      `json:"compensation,omitzero"`
	ReRunFromWorkflowID              string            `json:"reRunFromWorkflowId,omitzero"`
	ReasonForIncompletion            string            `json:"reasonForIncompletion,omitzero"`
	Event                            string            `json:"event,omitzero"`
	Labels                           map[string]string `json:"labels,omitempty"`
	TraceID                          string            `json:"traceId,omitzero"`
	ExternalInputPayloadStoragePath  string            `json:"externalInputPayloadStoragePath,omitzero"`
	ExternalOutputPayloadStoragePath string            `json:"externalOutputPayloadStoragePath,omitzero"`
	// TokenUsage includes that of failed attempts and of sub-workflows.
	TokenUsage TokenUsage `json:"tokenUsage,omitzero"`
}

// Task is one attempt at one step of a run.
type Task struct {
	TaskID                           string            `json:"taskId"`
	TaskType                         string            `json:"taskType"` // for a SIMPLE task, its name
	TaskDefName                      string            `json:"taskDefName"`
	ReferenceTaskName                string            `json:"referenceTaskName"`
	WorkflowInstanceID               string            `json:"workflowInstanceId"`
	WorkflowType                     string            `json:"workflowType"`
	Status                           TaskStatus        `json:"status"`
	InputData                        Object            `json:"inputData"`
	OutputData                       Object            `json:"outputData"`
	Seq                              int               `json:"seq"`
	RetryCount                       int               `json:"retryCount"`
	PollCount                        int               `json:"pollCount"`
	Iteration                        int               `json:"iteration"`
	ScheduledTime                    int64             `json:"scheduledTime"`
	StartTime                        int64             `json:"startTime"`
	FirstStartTime                   int64             `json:"firstStartTime"`
	EndTime                          int64             `json:"endTime"`
	UpdateTime                       int64             `json:"updateTime"`
	QueueWaitTime                    int64             `json:"queueWaitTime"`
	StartDelayInSeconds              int64             `json:"startDelayInSeconds"`
	CallbackAfterSeconds             int64             `json:"callbackAfterSeconds"`
	ResponseTimeoutSeconds           int64             `json:"responseTimeoutSeconds"`
	RateLimitPerFrequency            int               `json:"rateLimitPerFrequency"`
	RateLimitFrequencyInSeconds      int64             `json:"rateLimitFrequencyInSeconds"`
	WorkflowPriority                 int               `json:"workflowPriority"`
	Retried                          bool              `json:"retried"`
	Executed                         bool              `json:"executed"`
	CallbackFromWorker               bool              `json:"callbackFromWorker"`
	SubworkflowChanged               bool              `json:"subworkflowChanged"`
	LoopOverTask                     bool              `json:"loopOverTask"`
	CorrelationID                    *string           `json:"correlationId,omitzero"`
	Partition                        string            `json:"partition,omitzero"`
	WorkerID                         string            `json:"workerId,omitzero"`
	Domain                           string            `json:"domain,omitzero"`
	RetriedTaskID                    string            `json:"retriedTaskId,omitzero"`
	ParentTaskID                     string            `json:"parentTaskId,omitzero"`
	SubWorkflowID                    string            `json:"subWorkflowId,omitzero"`
	SubWorkflowNamespace             string            `json:"subWorkflowNamespace,omitzero"` // if it is not the task's own
	ReasonForIncompletion            string            `json:"reasonForIncompletion,omitzero"`
	ExecutionNameSpace               string            `json:"executionNameSpace,omitzero"`
	IsolationGroupID                 string            `json:"isolationGroupId,omitzero"`
	ExternalInputPayloadStoragePath  string            `json:"externalInputPayloadStoragePath,omitzero"`
	ExternalOutputPayloadStoragePath string            `json:"externalOutputPayloadStoragePath,omitzero"`
	RuntimeMetadata                  map[string]string `json:"runtimeMetadata,omitempty"`
	ExecutionMetadata                Object            `json:"executionMetadata"`
	// IdempotencyKey is the same for all attempts of a worker's task, and Checkpoint is the last that one of them stored.
	IdempotencyKey string        `json:"idempotencyKey,omitzero"`
	Checkpoint     Raw           `json:"checkpoint,omitzero"`
	WorkflowTask   *WorkflowTask `json:"workflowTask,omitzero"`
	TaskDefinition *TaskDef      `json:"taskDefinition"`
	// CompletedBy is the key or the person that answered a HUMAN task, while keys were on.
	CompletedBy string `json:"completedBy,omitzero"`
	// Traceparent and Tracestate are the task's W3C Trace Context, if its run is in a trace.
	Traceparent string `json:"traceparent,omitzero"`
	Tracestate  string `json:"tracestate,omitzero"`
	// Undoes is the id of the attempt whose compensate this is. Undone is true once the task's effect has been undone.
	Undoes string `json:"undoes,omitzero"`
	Undone bool   `json:"undone,omitzero"`
}

// RunState is the short form of a run. Output and Variables are there only when asked for.
type RunState struct {
	WorkflowID    string         `json:"workflowId"`
	CorrelationID *string        `json:"correlationId,omitzero"`
	Status        WorkflowStatus `json:"status"`
	Output        Object         `json:"output,omitzero"`
	Variables     Object         `json:"variables,omitzero"`
}

// WorkflowRun answers a call that waited for a run.
type WorkflowRun struct {
	ResponseType         ReturnStrategy `json:"responseType"`
	TargetWorkflowID     string         `json:"targetWorkflowId"`
	TargetWorkflowStatus WorkflowStatus `json:"targetWorkflowStatus"`
	RequestID            string         `json:"requestId"`
	WorkflowID           string         `json:"workflowId"`
	CorrelationID        *string        `json:"correlationId,omitzero"`
	Status               WorkflowStatus `json:"status"`
	Input                Object         `json:"input"`
	Output               Object         `json:"output"`
	Variables            Object         `json:"variables"`
	Tasks                []*Task        `json:"tasks"`
	Priority             int            `json:"priority"`
	CreatedBy            string         `json:"createdBy,omitzero"`
	CreateTime           int64          `json:"createTime"`
	UpdateTime           int64          `json:"updateTime"`
	SignalTimeout        bool           `json:"signalTimeout"`
}

// TaskRun answers a call that waited for a run with the task that blocks it.
type TaskRun struct {
	ResponseType          ReturnStrategy `json:"responseType"`
	TargetWorkflowID      string         `json:"targetWorkflowId"`
	TargetWorkflowStatus  WorkflowStatus `json:"targetWorkflowStatus"`
	RequestID             string         `json:"requestId"`
	WorkflowID            string         `json:"workflowId"`
	CorrelationID         *string        `json:"correlationId,omitzero"`
	Status                TaskStatus     `json:"status"`
	Input                 Object         `json:"input"`
	Output                Object         `json:"output"`
	Priority              int            `json:"priority"`
	CreatedBy             string         `json:"createdBy,omitzero"`
	CreateTime            int64          `json:"createTime"`
	UpdateTime            int64          `json:"updateTime"`
	SignalTimeout         bool           `json:"signalTimeout"`
	TaskID                string         `json:"taskId"`
	TaskType              string         `json:"taskType"`
	TaskDefName           string         `json:"taskDefName"`
	ReferenceTaskName     string         `json:"referenceTaskName"`
	WorkflowType          string         `json:"workflowType"`
	RetryCount            int            `json:"retryCount"`
	RetriedTaskID         string         `json:"retriedTaskId,omitzero"`
	ReasonForIncompletion string         `json:"reasonForIncompletion,omitzero"`
}
