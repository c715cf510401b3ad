package decider

import (
	"iter"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// maxPassedFailures is how many of the failures that the flow has gone past a header lists. A run with more is searched for them.
const maxPassedFailures = 32

// noteFailure notes that an attempt has been unsuccessful.
func (d *Decision) noteFailure() {
	if !d.run.HasFailures {
		d.run.HasFailures, d.run.PassedFailures = true, state.PassedFailures{Listed: true}
	}
}

// failsRun reports whether a failure fails the run when that completes. A failure boundary answers for what is inside it.
func failsRun(t *state.Task) bool { return isFinalFailure(t) && t.Boundary == 0 }

// notePassed is told of each attempt that the flow goes past.
func (d *Decision) notePassed(t *state.Task) {
	switch passed := &d.run.PassedFailures; {
	case !passed.Listed || !failsRun(t):
	case len(passed.Attempts) == maxPassedFailures:
		*passed = state.PassedFailures{}
	default:
		passed.Attempts = append(slices.Clip(passed.Attempts), t.N)
	}
}

// passedCandidates yields at least the failures that fail the run.
func (d *Decision) passedCandidates() iter.Seq[*state.Task] {
	switch passed := d.run.PassedFailures; {
	case d.run.HasFailures && !passed.Listed:
		return d.attempts.paged(state.Select{Statuses: state.Unsuccessful})
	case len(passed.Attempts) > 0:
		return slices.Values(d.Select(state.Select{Numbers: slices.Compact(slices.Sorted(slices.Values(passed.Attempts)))}))
	}
	return func(func(*state.Task) bool) {}
}
