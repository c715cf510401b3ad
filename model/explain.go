package model

// Cause says what an open task, or a run, waits for.
type Cause string

// The causes of an Explanation.
const (
	CauseNoPoller    Cause = "NO_POLLER"
	CauseQueued      Cause = "QUEUED"
	CauseQueuePaused Cause = "QUEUE_PAUSED"
	CauseDrained     Cause = "DRAINED"
	CauseLimit       Cause = "LIMIT"
	CauseBackoff     Cause = "BACKOFF"
	CauseRunning     Cause = "RUNNING"
	CauseTimer       Cause = "TIMER"
	CauseSignal      Cause = "SIGNAL"
	CauseChild       Cause = "CHILD"
	CausePaused      Cause = "PAUSED"
	CauseUpstream    Cause = "UPSTREAM"
	CauseUndoing     Cause = "UNDOING"
)

// Values lists the causes.
func (Cause) Values() []Cause {
	return []Cause{
		CauseNoPoller, CauseQueued, CauseQueuePaused, CauseDrained, CauseLimit, CauseBackoff,
		CauseRunning, CauseTimer, CauseSignal, CauseChild, CausePaused, CauseUpstream, CauseUndoing,
	}
}

// Explanation says why one open task has not ended. Without a Ref it is about the run as a whole.
type Explanation struct {
	WorkflowID string `json:"workflowId"`
	Ref        string `json:"ref,omitzero"`
	TaskID     string `json:"taskId,omitzero"`
	TaskType   string `json:"taskType,omitzero"`
	Cause      Cause  `json:"cause"`
	// Detail is for people, and its wording may change.
	Detail string `json:"detail"`
	// Until is when the cause ends by itself, in epoch milliseconds, or 0 if that is not known.
	Until int64 `json:"until,omitzero"`
	// Upstream is what a task waits for under CauseUpstream.
	Upstream *Upstream `json:"upstream,omitzero"`
	// Truncated marks the last entry of a list that leaves open tasks out.
	Truncated bool `json:"truncated,omitzero"`
}
