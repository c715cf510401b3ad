package model

// AlertType says what an AlertRule watches for.
type AlertType string

// The types of AlertRule.
const (
	// AlertRunFailed is raised when a run ends as FAILED or TIMED_OUT.
	AlertRunFailed AlertType = "RUN_FAILED"
	// AlertCompensationFailed is raised when a run's compensation ends as FAILED.
	AlertCompensationFailed AlertType = "COMPENSATION_FAILED"
	// AlertRunLate is raised when a run is still open Seconds after its start, or at the first At after it.
	AlertRunLate AlertType = "RUN_LATE"
	// AlertQueueOld is raised when a task of TaskType has been ready for Seconds.
	AlertQueueOld AlertType = "QUEUE_OLD"
	// AlertNoPoller is raised when no worker has polled for TaskType in Seconds.
	AlertNoPoller AlertType = "NO_POLLER"
	// AlertScheduleMissed is raised when a slot of ScheduleName has started no run within Seconds.
	AlertScheduleMissed AlertType = "SCHEDULE_MISSED"
	// AlertPartitionLate is raised each day on which a Partition of WorkflowName is not complete by At, even if it has no run.
	AlertPartitionLate AlertType = "PARTITION_LATE"
)

// Yesterday is the Partition of a rule that sets none.
const Yesterday = "${scheduledDate-1d}"

// Values lists the types.
func (AlertType) Values() []AlertType {
	return []AlertType{AlertRunFailed, AlertRunLate, AlertQueueOld, AlertNoPoller, AlertScheduleMissed, AlertPartitionLate, AlertCompensationFailed}
}

// DefaultGroupSeconds is the GroupSeconds of a rule that sets none.
const DefaultGroupSeconds = 300

// AlertRule asks to be told of trouble, at a URL or a Sink, which is a whole event name.
type AlertRule struct {
	Name    string            `json:"name"`
	Type    AlertType         `json:"type,omitzero"`
	URL     string            `json:"url,omitzero"`
	Sink    string            `json:"sink,omitzero"`
	Headers map[string]string `json:"headers,omitempty"`
	// Template is sent in place of the Alert, which its ${} expressions read.
	Template Object `json:"template,omitzero"`
	// GroupSeconds is how long after an alert further ones are gathered into one. 0 sends each.
	GroupSeconds *int64 `json:"groupSeconds,omitzero"`

	// WorkflowName and Labels narrow the runs of AlertRunFailed, AlertCompensationFailed and AlertRunLate. All that is set must match.
	WorkflowName string            `json:"workflowName,omitzero"`
	Labels       map[string]string `json:"labels,omitempty"`
	Seconds      int64             `json:"seconds,omitzero"`
	// At is a time of day, as HH:mm, in ZoneID. No zone is UTC.
	At           string `json:"at,omitzero"`
	ZoneID       string `json:"zoneId,omitzero"`
	TaskType     string `json:"taskType,omitzero"`
	ScheduleName string `json:"scheduleName,omitzero"`
	// Partition is expanded like a schedule's, with each day's At as the slot.
	Partition string `json:"partition,omitzero"`
}

// WithDefaults returns a copy in which GroupSeconds is set.
func (r *AlertRule) WithDefaults() *AlertRule {
	rule := *r
	if rule.GroupSeconds == nil {
		rule.GroupSeconds = new(int64(DefaultGroupSeconds))
	}
	return &rule
}

// Alert is what a rule sends.
type Alert struct {
	// Namespace is empty for the default one.
	Namespace string    `json:"namespace,omitzero"`
	Rule      string    `json:"rule"`
	Type      AlertType `json:"type"`
	// Count is how many alerts this one, the newest, stands for.
	Count int `json:"count"`
	// Message says it in a sentence. Its wording may change.
	Message string `json:"message"`
	Link    string `json:"link"`
	// Logs are the last lines of the task that failed or, in a late run, of one that a worker holds.
	Logs []string `json:"logs"`

	// An alert about a run has the fields of a CallbackBody.
	WorkflowID       string            `json:"workflowId,omitzero"`
	WorkflowName     string            `json:"workflowName,omitzero"`
	WorkflowVersion  *int              `json:"workflowVersion,omitzero"`
	CorrelationID    string            `json:"correlationId,omitzero"`
	Partition        string            `json:"partition,omitzero"`
	ParentWorkflowID string            `json:"parentWorkflowId,omitzero"`
	Status           WorkflowStatus    `json:"status,omitzero"`
	Compensation     Compensation      `json:"compensation,omitzero"`
	Reason           string            `json:"reason,omitzero"`
	Output           Object            `json:"output,omitzero"`
	Labels           map[string]string `json:"labels,omitempty"`
	FailedTask       *FailedTask       `json:"failedTask,omitzero"`
	// RootCause is the task, inside a FailedTask that is a sub-workflow or holds others, where the failure began. Otherwise it is the FailedTask.
	RootCause *RootCause `json:"rootCause,omitzero"`
	// Waits are the first of what a late run waits for.
	Waits []Explanation `json:"waits,omitempty"`
	// HeldUpBy is the partition furthest upstream of a late one that is not complete either.
	HeldUpBy *Upstream `json:"heldUpBy,omitzero"`

	TaskType      string `json:"taskType,omitzero"`
	ScheduleName  string `json:"scheduleName,omitzero"`
	ScheduledTime int64  `json:"scheduledTime,omitzero"`
}

// RootCause is a failed task and the run that it belongs to.
type RootCause struct {
	WorkflowID string `json:"workflowId"`
	FailedTask
}

// AlertDelivery is an Alert that was raised, and how far it has come. ID is its webhook-id.
type AlertDelivery struct {
	ID        string        `json:"id"`
	Time      int64         `json:"time"`
	State     DeliveryState `json:"state"`
	Attempts  int           `json:"attempts"`
	LastError string        `json:"lastError,omitzero"`
	Alert
}
