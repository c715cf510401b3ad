package model

// Attention lists what someone should look at, as of Time.
type Attention struct {
	Time int64 `json:"time"`
	// Concerns come by kind, in the order of ConcernKind's values, and then newest first.
	Concerns []Concern `json:"concerns"`
}

// ConcernKind says what is wrong, and so what a Concern's Name and Count are of.
type ConcernKind string

// The kinds of Concern.
const (
	// ConcernCompensationFailed counts a workflow's runs whose compensation is FAILED.
	ConcernCompensationFailed ConcernKind = "COMPENSATION_FAILED"
	// ConcernRunsFailed counts a workflow's runs that are FAILED or TIMED_OUT.
	ConcernRunsFailed ConcernKind = "RUNS_FAILED"
	// ConcernParked counts the tries of a run's background work that keeps failing. Its Name is the run's id.
	ConcernParked ConcernKind = "PARKED"
	// ConcernRolloutHalted counts the failures of a rollout's skill.
	ConcernRolloutHalted ConcernKind = "ROLLOUT_HALTED"
	// ConcernHandlerFailed counts a handler's FAILED lines in the event log.
	ConcernHandlerFailed ConcernKind = "HANDLER_FAILED"
	// ConcernScheduleFailed counts a schedule's FAILED executions.
	ConcernScheduleFailed ConcernKind = "SCHEDULE_FAILED"
	// ConcernOverdue counts a workflow's open runs that have passed a timeout under ALERT_ONLY, or have a task that has.
	ConcernOverdue ConcernKind = "OVERDUE"
	// ConcernNoWorker, ConcernQueueBehind and ConcernQueuePaused count the waiting tasks of a task type.
	ConcernNoWorker    ConcernKind = "NO_WORKER"
	ConcernQueueBehind ConcernKind = "QUEUE_BEHIND"
	ConcernQueuePaused ConcernKind = "QUEUE_PAUSED"
	// ConcernSchedulerPaused has no Name or Count.
	ConcernSchedulerPaused ConcernKind = "SCHEDULER_PAUSED"
)

// Values lists every kind of concern, the gravest first.
func (ConcernKind) Values() []ConcernKind {
	return []ConcernKind{
		ConcernCompensationFailed, ConcernRunsFailed, ConcernParked, ConcernRolloutHalted, ConcernHandlerFailed, ConcernScheduleFailed,
		ConcernOverdue, ConcernNoWorker, ConcernQueueBehind, ConcernQueuePaused, ConcernSchedulerPaused,
	}
}

// ConcernKey names a Concern.
type ConcernKey struct {
	Kind ConcernKind `json:"kind"`
	Name string      `json:"name"`
	// Domain is that of a queue.
	Domain string `json:"domain,omitzero"`
}

// Concern is one thing that needs attention. It lasts until it is mended or dismissed.
type Concern struct {
	ConcernKey
	// Count leaves out what was dismissed. If More is true, the counting stopped there.
	Count int  `json:"count"`
	More  bool `json:"more,omitzero"`
	// Time is that of the latest failure, or when a lasting trouble began. It is 0 if that is not known.
	Time int64 `json:"time,omitzero"`
	// DismissedThrough is the time up to which earlier trouble of this kind and name was dismissed.
	DismissedThrough int64 `json:"dismissedThrough,omitzero"`
	// Reason, WorkflowID and, for an overdue task, Ref are those of the latest.
	Reason     string `json:"reason,omitzero"`
	WorkflowID string `json:"workflowId,omitzero"`
	Ref        string `json:"ref,omitzero"`
}

// Dismissal takes a Concern off the list, for everyone. Trouble that comes later brings it back.
type Dismissal struct {
	ConcernKey
	// Through is the Time of the list that was looked at, so that nothing unseen is dismissed. 0 is now.
	Through int64 `json:"through,omitzero"`
}
