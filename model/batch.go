package model

// The operators that Conductor lacks.
const (
	TypeForEach = "FOR_EACH"
	TypeDAG     = "DAG"
)

// ForEachProgress says how a FOR_EACH stands. It counts batches.
type ForEachProgress struct {
	Total          int `json:"total"`
	Succeeded      int `json:"succeeded"`
	Failed         int `json:"failed"`
	Running        int `json:"running"`
	Pending        int `json:"pending"`
	MaxConcurrency int `json:"maxConcurrency"`
	// Activity tells apart the Running batches.
	Activity BatchActivity `json:"activity"`
	// Errors groups the failed batches by reason, commonest first. Retrying does so for those in backoff.
	Errors   []BatchError `json:"errors"`
	Retrying []BatchError `json:"retrying"`
	// Batches is a page of those that have started, by index.
	Batches []Batch `json:"batches"`
}

// BatchActivity counts the batches under way, each under the first of these that one of its tasks does.
type BatchActivity struct {
	// Held batches have a task that a worker, or the server's own caller, is working on.
	Held int `json:"held"`
	// Backoff batches have a failed task that waits to be tried again.
	Backoff int `json:"backoff"`
	// Queued batches have a task that waits for a worker.
	Queued int `json:"queued"`
	// Waiting batches wait for anything else: a timer, an answer, a child run, or a run's pause to end.
	Waiting int `json:"waiting"`
}

// BatchError counts the batches that failed for one reason, which is given without its ids and elapsed time.
type BatchError struct {
	Reason string `json:"reason"`
	Count  int    `json:"count"`
}

// Batch is one run of a FOR_EACH's body. Its status is IN_PROGRESS, COMPLETED, FAILED or CANCELED.
type Batch struct {
	Index  int        `json:"index"`
	Status TaskStatus `json:"status"`
	Item   Raw        `json:"item"`
	Output Object     `json:"output,omitzero"`
	Reason string     `json:"reason,omitzero"`
}

// Concurrency changes how many batches of a FOR_EACH run at once.
type Concurrency struct {
	MaxConcurrency int `json:"maxConcurrency"`
}

// Heartbeat renews a task's lease. A Checkpoint, which is any JSON, is passed on to the task's next attempt.
type Heartbeat struct {
	WorkerID   string `json:"workerId"`
	Checkpoint Raw    `json:"checkpoint,omitzero"`
}

// HeartbeatReply tells a worker whether the task is still its own.
type HeartbeatReply struct {
	Continue bool       `json:"continue"`
	Status   TaskStatus `json:"status"`
}
