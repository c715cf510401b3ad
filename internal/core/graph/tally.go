package graph

import (
	"maps"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// UnitOf returns the batch or member of its keeper that a record is in, from 1.
func UnitOf(t *state.Task) int {
	for _, pass := range t.Scope {
		if pass.Loop == t.Boundary {
			return pass.Number
		}
	}
	return t.Member
}

// ScopeOf returns the scope of a keeper's unit.
func ScopeOf(keeper *state.Task, unit int) state.Scope {
	if keeper.Type != model.TypeForEach {
		return keeper.Scope
	}
	return append(slices.Clip(keeper.Scope), state.Pass{Loop: keeper.N, Number: unit, Batch: true})
}

// Tally is how a unit stands, by its records.
type Tally struct {
	Unsettled, Deferred bool
	// Stopped is true if it was halted from outside.
	Stopped bool
	// Failure is the record that made it fail.
	Failure *state.Task
}

// Add takes one of the unit's records into account.
func (y *Tally) Add(keeper, t *state.Task) {
	y.Unsettled, y.Deferred = y.Unsettled || !t.Settled, y.Deferred || t.Deferred && t.Open()
	if !t.Final() {
		return
	}
	y.Stopped = y.Stopped || t.Halt == state.HaltedFromOutside
	// A permissive failure inside a loop or a dynamic fork is that operator's to answer for.
	direct := t.Halt == state.NotHalted && t.Fork == 0 && len(t.Scope) == len(ScopeOf(keeper, 0))
	if !t.Status.Successful() && (direct || t.Halt == state.HaltedByFailure) {
		if y.Failure == nil || y.Failure.Status == model.TaskCanceled && t.Status != model.TaskCanceled {
			y.Failure = t
		}
	}
}

// Tallies groups records by the units of a keeper.
func Tallies(keeper *state.Task, records ...[]*state.Task) map[int]*Tally {
	tallies := map[int]*Tally{}
	for _, t := range slices.Concat(records...) {
		if t.Boundary != keeper.N || t.Retired && !t.IsSkill() {
			continue
		}
		if tallies[UnitOf(t)] == nil {
			tallies[UnitOf(t)] = new(Tally)
		}
		tallies[UnitOf(t)].Add(keeper, t)
	}
	return tallies
}

// Unfinished tallies the units of a keeper that have not simply succeeded, without reading the others.
func Unfinished(source Source, keeper *state.Task) map[int]*Tally {
	tallies := Tallies(keeper,
		source.Select(state.Select{After: keeper.N, Statuses: state.Unsuccessful}),
		source.Select(state.Select{After: keeper.N, Open: true}), source.Select(state.Select{After: keeper.N, Pending: true}))
	maps.DeleteFunc(tallies, func(_ int, y *Tally) bool { return *y == Tally{} })
	return tallies
}
