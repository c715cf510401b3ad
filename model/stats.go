package model

// Stats is what the stored runs say about a span of time, and how the queues stand now.
// Times are epoch milliseconds, and durations milliseconds.
type Stats struct {
	From        int64 `json:"from"`
	To          int64 `json:"to"`
	StepSeconds int   `json:"stepSeconds"`
	// Points are oldest first, and the last is at To.
	Points []StatsPoint `json:"points"`
	// Workflows are those with a run that was open at any time of the span, by name.
	Workflows []WorkflowStats `json:"workflows"`
	// Queues are those that hold tasks, are paused, or were polled since From, by type and domain.
	Queues []QueueStats `json:"queues"`
}

// RunCounts counts starts and endings. A reopened run counts only as it stands now.
type RunCounts struct {
	Started    int `json:"started"`
	Completed  int `json:"completed"`
	Failed     int `json:"failed"`
	TimedOut   int `json:"timedOut"`
	Terminated int `json:"terminated"`
}

// StatsPoint covers the step that ends at Time.
type StatsPoint struct {
	Time int64 `json:"time"`
	RunCounts
	// Open counts the runs that had started and not ended at Time.
	Open int `json:"open"`
	// The percentiles are of the durations of the runs that ended in the step, or 0 if none did.
	P50 int64 `json:"p50"`
	P95 int64 `json:"p95"`
	P99 int64 `json:"p99"`
}

// WorkflowStats covers one workflow over the whole span.
type WorkflowStats struct {
	Name string `json:"name"`
	RunCounts
	// Running counts the runs that were open, paused ones too, at the end of the span.
	Running int `json:"running"`
}

// QueueStats says how the queue of a task type in a domain stands.
type QueueStats struct {
	TaskType string `json:"taskType"`
	Domain   string `json:"domain,omitzero"`
	// Waiting counts the tasks that no worker holds. Those that are not Ready are waiting out a delay.
	Waiting int `json:"waiting"`
	Ready   int `json:"ready"`
	Held    int `json:"held"`
	// OldestMillis is how long the oldest ready task has been ready.
	OldestMillis int64      `json:"oldestMillis"`
	LastPoll     int64      `json:"lastPoll,omitzero"`
	Paused       bool       `json:"paused"`
	State        QueueState `json:"state"`
}

// QueueState sums up how a queue stands.
type QueueState string

// The states of a queue. One has no worker if tasks are ready, none is held and nobody has polled for ten seconds.
const (
	QueuePaused   QueueState = "PAUSED"
	QueueNoWorker QueueState = "NO_WORKER"
	QueueActive   QueueState = "ACTIVE"
	QueueIdle     QueueState = "IDLE"
)

// Values lists every state of a queue.
func (QueueState) Values() []QueueState {
	return []QueueState{QueuePaused, QueueNoWorker, QueueActive, QueueIdle}
}
