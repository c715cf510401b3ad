package model

// TaskDef holds the retries, timeouts and limits of every task with its name.
type TaskDef struct {
	Audit
	Name                        string        `json:"name"`
	Description                 *string       `json:"description,omitzero"`
	RetryCount                  int           `json:"retryCount"`
	RetryLogic                  RetryLogic    `json:"retryLogic,omitzero"`
	RetryDelaySeconds           int64         `json:"retryDelaySeconds"`
	BackoffScaleFactor          int           `json:"backoffScaleFactor"`
	MaxRetryDelaySeconds        int64         `json:"maxRetryDelaySeconds"`
	BackoffJitterMs             int64         `json:"backoffJitterMs"`
	TimeoutPolicy               TimeoutPolicy `json:"timeoutPolicy,omitzero"`
	TimeoutSeconds              int64         `json:"timeoutSeconds"`
	ResponseTimeoutSeconds      int64         `json:"responseTimeoutSeconds"`
	TotalTimeoutSeconds         int64         `json:"totalTimeoutSeconds"`
	PollTimeoutSeconds          *int64        `json:"pollTimeoutSeconds,omitzero"`
	ConcurrentExecLimit         *int          `json:"concurrentExecLimit,omitzero"`
	RateLimitPerFrequency       int           `json:"rateLimitPerFrequency"`
	RateLimitFrequencyInSeconds int64         `json:"rateLimitFrequencyInSeconds"`
	InputKeys                   []string      `json:"inputKeys"`
	OutputKeys                  []string      `json:"outputKeys"`
	RuntimeMetadata             []string      `json:"runtimeMetadata"`
	InputTemplate               Object        `json:"inputTemplate"`
	IsolationGroupID            *string       `json:"isolationGroupId,omitzero"`
	ExecutionNameSpace          *string       `json:"executionNameSpace,omitzero"`
	OwnerEmail                  *string       `json:"ownerEmail,omitzero"`
	BaseType                    *string       `json:"baseType,omitzero"`
	TaskStatusListenerEnabled   bool          `json:"taskStatusListenerEnabled"`
	EnforceSchema               bool          `json:"enforceSchema"`
	InputSchema                 *Schema       `json:"inputSchema,omitzero"`
	OutputSchema                *Schema       `json:"outputSchema,omitzero"`
}

// NewTaskDef returns a task definition in which every field has its default.
func NewTaskDef() *TaskDef {
	return &TaskDef{
		RetryCount:                  3,
		RetryLogic:                  RetryFixed,
		RetryDelaySeconds:           60,
		BackoffScaleFactor:          1,
		TimeoutPolicy:               TimeoutWorkflow,
		ResponseTimeoutSeconds:      3600,
		RateLimitFrequencyInSeconds: 1,
		TaskStatusListenerEnabled:   true,
	}
}
