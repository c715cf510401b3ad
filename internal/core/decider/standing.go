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
	if !d.run.Troubled {
		d.run.Troubled, d.run.Standing = true, state.Standing{Listed: true}
	}
}

// stands reports whether a failure fails the run when that completes. A keeper answers for what is inside it.
func stands(t *state.Task) bool { return isSetback(t) && t.Keeper == 0 }

// noteStanding is told of each record that the flow goes past.
func (d *Decision) noteStanding(t *state.Task) {
	switch standing := &d.run.Standing; {
	case !standing.Listed || !stands(t):
	case len(standing.Records) == maxStanding:
		*standing = state.Standing{}
	default:
		standing.Records = append(slices.Clip(standing.Records), t.N)
	}
}

// mayStand yields at least the failures that stand.
func (d *Decision) mayStand() iter.Seq[*state.Task] {
	switch standing := d.run.Standing; {
	case d.run.Troubled && !standing.Listed:
		return d.paged(state.Select{Statuses: state.Unsuccessful})
	case len(standing.Records) > 0:
		return slices.Values(d.Select(state.Select{Numbers: slices.Compact(slices.Sorted(slices.Values(standing.Records)))}))
	}
	return func(func(*state.Task) bool) {}
}
