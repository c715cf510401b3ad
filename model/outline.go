package model

// Outline is a run in brief. It has no payloads, and does not grow with loop passes, batches or a dynamic fork's width.
type Outline struct {
	WorkflowID      string         `json:"workflowId"`
	WorkflowName    string         `json:"workflowName"`
	WorkflowVersion int            `json:"workflowVersion"`
	Status          WorkflowStatus `json:"status"`
	StartTime       int64          `json:"startTime"`
	UpdateTime      int64          `json:"updateTime"`
	EndTime         int64          `json:"endTime"`
	CorrelationID   string         `json:"correlationId,omitzero"`
	Partition       string         `json:"partition,omitzero"`
	Compensation    Compensation   `json:"compensation,omitzero"`
	// EndingAs is the status that a run which winds down will end with.
	EndingAs              WorkflowStatus    `json:"endingAs,omitzero"`
	ParentWorkflowID      string            `json:"parentWorkflowId,omitzero"`
	ParentNamespace       string            `json:"parentNamespace,omitzero"`
	ReasonForIncompletion string            `json:"reasonForIncompletion,omitzero"`
	Labels                map[string]string `json:"labels,omitempty"`
	// TokenUsage is as in Workflow.
	TokenUsage TokenUsage `json:"tokenUsage,omitzero"`
	// Schedule, or Event and MessageID, say what started the run, if a client or a parent did not.
	Schedule           string `json:"schedule,omitzero"`
	Event              string `json:"event,omitzero"`
	MessageID          string `json:"messageId,omitzero"`
	WorkflowDefinition Object `json:"workflowDefinition"`
	// Steps are those that the run has reached, in the order of their newest attempts.
	Steps []*Step `json:"steps"`
}

// Step sums up the attempts at one reference name, in all passes.
type Step struct {
	Ref string `json:"ref"`
	// Counts has the status of each pass's last attempt. Retries counts the attempts before those.
	Counts  map[TaskStatus]int `json:"counts"`
	Retries int                `json:"retries"`
	// Forked is Counts for the children of a dynamic fork, which have no steps of their own.
	Forked map[TaskStatus]int `json:"forked,omitempty"`
	Newest Attempt            `json:"newest"`
}

// Attempt is a Task in brief.
type Attempt struct {
	TaskID string `json:"taskId"`
	// Number orders a run's attempts.
	Number int `json:"number"`
	// Ref has no pass suffixes. Passes lists the enclosing loop passes and batches, from 1, outermost first.
	// InBatch is true if the innermost is a batch.
	Ref                   string     `json:"ref"`
	Passes                []int      `json:"passes"`
	InBatch               bool       `json:"inBatch,omitzero"`
	TaskType              string     `json:"taskType"`
	Status                TaskStatus `json:"status"`
	RetryCount            int        `json:"retryCount"`
	Retried               bool       `json:"retried"`
	ScheduledTime         int64      `json:"scheduledTime"`
	StartTime             int64      `json:"startTime"`
	EndTime               int64      `json:"endTime"`
	WorkerID              string     `json:"workerId,omitzero"`
	ReasonForIncompletion string     `json:"reasonForIncompletion,omitzero"`
	SubWorkflowID         string     `json:"subWorkflowId,omitzero"`
	SubWorkflowNamespace  string     `json:"subWorkflowNamespace,omitzero"`
	// CompletedBy, Undoes and Undone are as in Task.
	CompletedBy string `json:"completedBy,omitzero"`
	Undoes      string `json:"undoes,omitzero"`
	Undone      bool   `json:"undone,omitzero"`
	// CommonReason is the reason without its ids and elapsed time, if it has any, so that alike failures can be counted.
	CommonReason string `json:"commonReason,omitzero"`
	// DelayedUntil is when a task that waits out a delay, such as a retry's, will be offered to workers.
	DelayedUntil int64 `json:"delayedUntil,omitzero"`
	// MessageID is that of the event that the task published, or that ended it.
	MessageID string `json:"messageId,omitzero"`
	// SelectedCase is the value that a SWITCH chose its case by.
	SelectedCase *string `json:"selectedCase,omitzero"`
	// Iteration is a DO_WHILE's current pass, Width a dynamic fork's number of children, and Batches a FOR_EACH's counts.
	Iteration int          `json:"iteration,omitzero"`
	Width     int          `json:"width,omitzero"`
	Batches   *BatchCounts `json:"batches,omitzero"`
}

// BatchCounts counts the batches of a FOR_EACH.
type BatchCounts struct {
	Total     int `json:"total"`
	Succeeded int `json:"succeeded"`
	Failed    int `json:"failed"`
	Running   int `json:"running"`
}
