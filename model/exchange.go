package model

// Exchange is all that a worker has to say and to ask, in one request.
type Exchange struct {
	// WorkerID also stands for that of each heartbeat, and of each result that has none.
	WorkerID   string          `json:"workerId"`
	Results    []TaskResult    `json:"results,omitempty"`
	Heartbeats []TaskHeartbeat `json:"heartbeats,omitempty"`
	// Slots is the most tasks to claim, over all the TaskTypes, in the Domain.
	Slots     int      `json:"slots,omitzero"`
	TaskTypes []string `json:"taskTypes,omitempty"`
	Domain    string   `json:"domain,omitzero"`
	// WaitMillis is how long to wait for the first task, up to 5,000. An exchange with results or heartbeats does not wait.
	WaitMillis int `json:"waitMillis,omitzero"`
}

// TaskHeartbeat is a [Heartbeat] in an [Exchange].
type TaskHeartbeat struct {
	TaskID     string `json:"taskId"`
	Checkpoint Raw    `json:"checkpoint,omitzero"`
}

// ExchangeReply answers an [Exchange].
type ExchangeReply struct {
	Receipts
	Tasks []*Task `json:"tasks"`
}

// Receipts has an entry for each result and each heartbeat of an [Exchange], in their order.
type Receipts struct {
	Results    []ResultReceipt    `json:"results"`
	Heartbeats []HeartbeatReceipt `json:"heartbeats"`
	// RefusedTypes says why no task of some of the types was looked for.
	RefusedTypes map[string]Error `json:"refusedTypes,omitempty"`
}

// ResultReceipt says that a result is on disk, unless it has an Error.
type ResultReceipt struct {
	Error *Error `json:"error,omitzero"`
}

// HeartbeatReceipt answers a heartbeat. With an Error, the rest says nothing.
type HeartbeatReceipt struct {
	Continue bool       `json:"continue"`
	Status   TaskStatus `json:"status,omitzero"`
	Error    *Error     `json:"error,omitzero"`
}
