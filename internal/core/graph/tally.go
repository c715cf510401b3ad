package graph

import (
	"maps"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// UnitOf returns the batch or member of its boundary that an attempt is in, from 1.
func UnitOf(t *state.Task) int {
	for _, pass := range t.Scope {
		if pass.Loop == t.Boundary {
			return pass.Number
		}
	}
	return t.Member
}

// ScopeOf returns the scope of a failure boundary's unit.
func ScopeOf(boundary *state.Task, unit int) state.Scope {
	if boundary.Type != model.TypeForEach {
		return boundary.Scope
	}
	return append(slices.Clip(boundary.Scope), state.Pass{Loop: boundary.N, Number: unit, Batch: true})
}

// Tally is the state of a unit, by its attempts.
type Tally struct {
	Unsettled, Deferred bool
	// Stopped is true if it was halted from outside.
	Stopped bool
	// Failure is the attempt that made it fail.
	Failure *state.Task
}

// Add takes one of the unit's attempts into account.
func (y *Tally) Add(boundary, t *state.Task) {
	y.Unsettled, y.Deferred = y.Unsettled || !t.Settled, y.Deferred || t.Deferred && t.Open()
	if !t.Final() {
		return
	}
	y.Stopped = y.Stopped || t.Halt == state.HaltedFromOutside
	// A permissive failure inside a loop or a dynamic fork is that operator's to answer for.
	direct := t.Halt == state.NotHalted && t.Fork == 0 && len(t.Scope) == len(ScopeOf(boundary, 0))
	counts := direct || t.Halt == state.HaltedByFailure
	tellsMore := y.Failure == nil || y.Failure.Status == model.TaskCanceled && t.Status != model.TaskCanceled
	if !t.Status.Successful() && counts && tellsMore {
		y.Failure = t
	}
}

// Tallies groups attempts by the units of a failure boundary.
func Tallies(boundary *state.Task, attempts ...[]*state.Task) map[int]*Tally {
	tallies := map[int]*Tally{}
	for _, t := range slices.Concat(attempts...) {
		if t.Boundary != boundary.N || t.Retired && !t.IsSkill() || t.Rewound {
			continue
		}
		if tallies[UnitOf(t)] == nil {
			tallies[UnitOf(t)] = new(Tally)
		}
		tallies[UnitOf(t)].Add(boundary, t)
	}
	return tallies
}

// Unfinished tallies the units of a failure boundary that have not simply succeeded, without reading the others.
func Unfinished(source Source, boundary *state.Task) map[int]*Tally {
	tallies := Tallies(boundary,
		source.Select(state.Select{After: boundary.N, Statuses: state.Unsuccessful}),
		source.Select(state.Select{After: boundary.N, Open: true}), source.Select(state.Select{After: boundary.N, Pending: true}))
	maps.DeleteFunc(tallies, func(_ int, y *Tally) bool { return *y == Tally{} })
	return tallies
}
