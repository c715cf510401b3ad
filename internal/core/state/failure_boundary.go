package state

// A failure boundary is a FOR_EACH, a DAG or a SKILL: an operator made of units, its batches, members or tasks, each of which fails alone.

// Halt says why the flow stopped at an attempt of a unit. A halted attempt is settled, but has no successors.
type Halt int

// The kinds of Halt.
const (
	NotHalted Halt = iota
	// HaltedByFailure marks the attempt that failed its unit, and those of the unit that were under way then.
	HaltedByFailure
	// HaltedFromOutside marks one whose unit had not failed.
	HaltedFromOutside
)

// EachState belongs to a FOR_EACH attempt. It counts batches.
type EachState struct {
	Total     int `json:"total,omitzero"`
	Started   int `json:"started,omitzero"`
	Succeeded int `json:"succeeded,omitzero"`
	Failed    int `json:"failed,omitzero"`
	// Deferred is at most how many started batches wait for room to be retried. Their attempts come after Released.
	Deferred int `json:"deferred,omitzero"`
	Released int `json:"released,omitzero"`

	// Size is the batchSize, or 0 for single items.
	Size      int  `json:"size,omitzero"`
	Limit     int  `json:"limit,omitzero"`
	Tolerated int  `json:"tolerated,omitzero"`
	FailFast  bool `json:"failFast,omitzero"`
}

// Running counts the batches under way.
func (e EachState) Running() int { return max(e.Started-e.Succeeded-e.Failed-e.Deferred, 0) }

// The letters of TaskDetail.Members.
const (
	MemberUnstarted = '.'
	MemberRunning   = 'r'
	MemberSucceeded = 's'
	MemberFailed    = 'f'
)

// Batches returns the scope up to its innermost batch, which is the namespace that its attempts are in.
func (s Scope) Batches() Scope {
	for len(s) > 0 && !s[len(s)-1].Batch {
		s = s[:len(s)-1]
	}
	return s
}
