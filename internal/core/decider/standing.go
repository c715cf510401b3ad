package decider

import (
	"iter"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// maxStanding is how many standing failures a header lists. A run with more is searched for them.
const maxStanding = 32

// trouble notes that a record has been unsuccessful.
func (d *Decision) trouble() {
	if !d.run.HasFailures {
		d.run.HasFailures, d.run.PassedFailures = true, state.PassedFailures{Listed: true}
	}
}

// stands reports whether a failure fails the run when that completes. A keeper answers for what is inside it.
func stands(t *state.Task) bool { return isSetback(t) && t.Boundary == 0 }

// noteStanding is told of each record that the flow goes past.
func (d *Decision) noteStanding(t *state.Task) {
	switch standing := &d.run.PassedFailures; {
	case !standing.Listed || !stands(t):
	case len(standing.Attempts) == maxStanding:
		*standing = state.PassedFailures{}
	default:
		standing.Attempts = append(slices.Clip(standing.Attempts), t.N)
	}
}

// mayStand yields at least the failures that stand.
func (d *Decision) mayStand() iter.Seq[*state.Task] {
	switch standing := d.run.PassedFailures; {
	case d.run.HasFailures && !standing.Listed:
		return d.paged(state.Select{Statuses: state.Unsuccessful})
	case len(standing.Attempts) > 0:
		return slices.Values(d.Select(state.Select{Numbers: slices.Compact(slices.Sorted(slices.Values(standing.Attempts)))}))
	}
	return func(func(*state.Task) bool) {}
}
