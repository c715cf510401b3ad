package decider

import (
	"cmp"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// absorbed reports whether a record is inside a keeper that has succeeded, whose failures are then left alone.
func (d *Decision) absorbed(t *state.Task) bool {
	for t.Boundary != 0 {
		if t = d.record(t.Boundary); t.Status.Successful() {
			return true
		}
	}
	return false
}

// keeps reports whether a record is one of the keepers around t.
func (d *Decision) keeps(keeper, t *state.Task) bool {
	for t.Boundary > keeper.N {
		t = d.record(t.Boundary)
	}
	return t.Boundary == keeper.N
}

// sharesKeeper reports whether the keeper of t is around other too.
func (d *Decision) sharesKeeper(t, other *state.Task) bool {
	return d.keeps(d.record(t.Boundary), other)
}

// inBatchesOf reports whether every batch that t is in also holds other.
func inBatchesOf(t, other *state.Task) bool {
	batches := t.Scope.Batches()
	return len(batches) <= len(other.Scope) && slices.Equal(batches, other.Scope[:len(batches)])
}

// unhalt lets the flow go on from the halted records of units that are to run again. What was stopped and is not has failed.
func (d *Decision) unhalt(records []*state.Task) {
	type unit struct{ keeper, number int }
	failed, reopened := map[unit]bool{}, map[unit]bool{}
	for _, t := range records {
		if !t.Settled {
			reopened[unit{t.Boundary, graph.UnitOf(t)}] = true
		}
		if t.Halt == state.HaltedFromOutside && isSetback(t) && d.record(t.Boundary).Open() {
			t = d.edit(t)
			t.Halt = state.HaltedByFailure
		}
		if t.Halt == state.HaltedByFailure && isSetback(t) {
			failed[unit{t.Boundary, graph.UnitOf(t)}] = true
		}
	}
	for _, t := range records {
		// A failure that stands in a reopened unit is met again, or the rest of the unit would wait for what follows it.
		own := unit{t.Boundary, graph.UnitOf(t)}
		if t.Halt != state.NotHalted && !t.Retried && d.record(t.Boundary).Open() && (reopened[own] || t.Status.Successful() && !failed[own]) {
			t = d.edit(t)
			t.Halt, t.Settled = state.NotHalted, false
		}
	}
}

// recountKeepers works out how each open keeper's units stand.
func (d *Decision) recountKeepers(records []*state.Task) {
	kept := map[int][]*state.Task{}
	for _, t := range records {
		kept[t.Boundary] = append(kept[t.Boundary], t)
	}
	for _, keeper := range records {
		if !keeper.Open() || !d.node(keeper).IsKeeper() {
			continue
		}
		keeper = d.edit(keeper)
		tallies := graph.Tallies(keeper, kept[keeper.N])
		if keeper.Type != model.TypeForEach {
			recountMembers(keeper, kept[keeper.N], tallies)
			continue
		}
		each := &keeper.Each
		each.Succeeded, each.Failed, each.Deferred, each.Released = each.Started, 0, 0, 0
		for _, tally := range tallies {
			switch {
			case tally.Deferred:
				each.Deferred++
			case tally.Unsettled:
			case tally.Failure != nil:
				each.Failed++
			default:
				continue
			}
			each.Succeeded--
		}
	}
}

func recountMembers(dag *state.Task, records []*state.Task, tallies map[int]*graph.Tally) {
	members := slices.Repeat([]byte{state.MemberUnstarted}, len(dag.Members))
	for unit, tally := range tallies {
		switch {
		case tally.Unsettled:
			members[unit-1] = state.MemberRunning
		case tally.Failure != nil:
			members[unit-1] = state.MemberFailed
		default:
			members[unit-1] = state.MemberSucceeded
		}
	}
	for _, t := range records {
		if isTerminator(t) && members[t.Member-1] == state.MemberSucceeded {
			members[t.Member-1] = state.MemberRunning
		}
	}
	dag.Members = string(members)
}

// byBatch orders records so that those of one batch stand together, after those outside any.
func byBatch(records []*state.Task) []*state.Task {
	return slices.SortedStableFunc(slices.Values(records), func(a, b *state.Task) int {
		return cmp.Compare(a.Pass[:8*len(a.Scope.Batches())], b.Pass[:8*len(b.Scope.Batches())])
	})
}
