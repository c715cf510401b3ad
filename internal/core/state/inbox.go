package state

// The kinds of RunItem that make up a run's inbox.
const (
	// SignalItems is a signal that waits, in the List of its name. Its ID sorts as its Seq does.
	SignalItems RunItemKind = "signal"
	// SeenSignalItems is the id of a signal that the run has accepted.
	SeenSignalItems RunItemKind = "signal-id"
	// PullItems is an attempt, numbered Seq, that waits for a signal. It may have ended since.
	PullItems RunItemKind = "signal-pull"
)

// Inbox sums up a run's signals, which are numbered from 1.
type Inbox struct {
	// Waiting counts those that no task has consumed.
	Waiting int   `json:"waiting,omitzero"`
	Last    int64 `json:"last,omitzero"`
	// Offered is the last that the waiting pulls have had their chance at.
	Offered int64 `json:"offered,omitzero"`
	// Seen and Pulled are true once the run has had an item of that kind.
	Seen   bool `json:"seen,omitzero"`
	Pulled bool `json:"pulled,omitzero"`
}
