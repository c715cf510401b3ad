package model

// BulkResponse tells which items of a bulk call succeeded, and why each other one failed.
type BulkResponse struct {
	BulkSuccessfulResults []string          `json:"bulkSuccessfulResults"`
	BulkErrorResults      map[string]string `json:"bulkErrorResults"`
}

// PollData is the latest poll of one task type in one domain.
type PollData struct {
	QueueName    string `json:"queueName"`
	Domain       string `json:"domain,omitzero"`
	WorkerID     string `json:"workerId,omitzero"`
	LastPollTime int64  `json:"lastPollTime"`
}

// TaskExecLog is one line that a worker logged for a task.
type TaskExecLog struct {
	Log         string `json:"log"`
	TaskID      string `json:"taskId"`
	CreatedTime int64  `json:"createdTime"`
}

// Error is the body of a reply that reports a failure.
type Error struct {
	Status           int               `json:"status"`
	Message          string            `json:"message,omitzero"`
	Instance         string            `json:"instance,omitzero"`
	Retryable        bool              `json:"retryable"`
	Error            string            `json:"error,omitzero"`
	ValidationErrors []ValidationError `json:"validationErrors,omitempty"`
}

// ValidationError is one broken rule, at a JSON path such as tasks[1].
type ValidationError struct {
	Path         string `json:"path"`
	Message      string `json:"message"`
	InvalidValue string `json:"invalidValue,omitzero"`
}
