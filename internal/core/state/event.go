package state

import "github.com/attacca-engine/attacca/model"

// Event is a message for the handlers of its name.
type Event struct {
	Name string `json:"name"`
	ID   string `json:"id"`
	// Payload is usually JSON.
	Payload []byte `json:"payload"`
	// Time is when a webhook's delivery came, and 0 for any other message.
	Time int64 `json:"time,omitzero"`
	// Depth is 1, or one more than that of the event that started the sender or its ancestor.
	Depth int `json:"depth"`
	// Masked lists the keys whose values the sender's definition hides.
	Masked []string `json:"masked,omitempty"`
	// After is the Seq of the sender's previous event, which must take effect first.
	After int64 `json:"after,omitzero"`
	// From is the run whose data it carries, if that is known.
	From Key `json:"from,omitzero"`
	// Trace is the sender's span.
	Trace *Trace `json:"trace,omitzero"`
}

// Origin says what started a run, if that was neither a client nor another run.
type Origin struct {
	Event string `json:"event,omitzero"`
	// EventDepth is the Depth of the event that started the run or its ancestor.
	EventDepth int    `json:"eventDepth,omitzero"`
	Schedule   string `json:"schedule,omitzero"`
	// Redo is true if a redo of its partition started the run.
	Redo bool `json:"redo,omitzero"`
	// Unvetted keeps the run from being Vetted.
	Unvetted bool `json:"unvetted,omitzero"`
	// Masked are the keys that the event's sender hides.
	Masked []string `json:"masked,omitempty"`
}

// EarlyResult is a result that came before its task did.
type EarlyResult struct {
	// Name is a ref, with pass suffixes if it is meant for one pass.
	Name   string           `json:"name"`
	Status model.TaskStatus `json:"status"`
	Reason string           `json:"reason,omitzero"`
	// Blob holds the output.
	Blob int64 `json:"blob"`
	// Token comes back in the EarlyOutcome.
	Token string `json:"token"`
}

// EarlyOutcome says what became of a Claimed result: it ended the task TaskID, or else it never will, for Reason.
type EarlyOutcome struct {
	Token  string `json:"token"`
	RunID  string `json:"runId"`
	TaskID string `json:"taskId,omitzero"`
	Reason string `json:"reason,omitzero"`
}
