package model

// Worker is what the nodes know of one worker id. Its counts and times are those of the last 15 minutes.
type Worker struct {
	WorkerID string `json:"workerId"`
	// TaskTypes are those that it has polled for, reported on or holds, in order.
	TaskTypes []string `json:"taskTypes"`
	LastSeen  int64    `json:"lastSeen"`
	Held      int      `json:"held"`
	Completed int      `json:"completed"`
	Failed    int      `json:"failed"`
	// P50Ms and P95Ms are percentiles of the time from a task's start to its worker's last result. They are nil without one.
	P50Ms   *int64 `json:"p50Ms,omitzero"`
	P95Ms   *int64 `json:"p95Ms,omitzero"`
	Drained bool   `json:"drained"`
}

// Released counts the tasks that were taken from a worker.
type Released struct {
	Released int `json:"released"`
}
