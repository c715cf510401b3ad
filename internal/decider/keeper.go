package decider

import (
	"cmp"
	"slices"

	"github.com/attacca-engine/attacca/internal/plan"
	"github.com/attacca-engine/attacca/internal/render"
	"github.com/attacca-engine/attacca/internal/state"
	"github.com/attacca-engine/attacca/model"
)

// giveUp acts on a failure that nothing recovers from. It ends the record's unit if it is in one, and otherwise the run.
func (d *Decision) giveUp(t *state.Task, status model.WorkflowStatus, reason string) {
	if t.Keeper == 0 {
		d.end(ending{status: status, reason: reason, cause: t})
		return
	}
	keeper, unit := d.edit(d.record(t.Keeper)), render.UnitOf(t)
	d.halt(t, state.HaltedByFailure, "")
	if !d.isFlat(keeper, unit) {
		d.haltWithin(keeper, unit, t.Reason)
	}
	d.unitEnded(keeper, unit, false)
}

func (d *Decision) unitPlan(keeper *state.Task, unit int) *plan.Unit {
	units := d.node(keeper).Units
	if keeper.Type != model.TypeForEach {
		return units[unit-1]
	}
	return units[0]
}

// isFlat reports whether a unit is known to have one unsettled record at most. Reopening can give it more.
func (d *Decision) isFlat(keeper *state.Task, unit int) bool {
	return d.run.Generation == 0 && d.unitPlan(keeper, unit).Flat
}

// haltWithin halts what is under way in a keeper's failed unit, or in all its units if that is 0.
func (d *Decision) haltWithin(keeper *state.Task, unit int, reason string) {
	for _, t := range slices.Concat(d.Select(state.Select{After: keeper.N, Open: true}), d.Select(state.Select{After: keeper.N, Owed: true})) {
		outer := t
		for outer.Keeper > keeper.N {
			outer = d.record(outer.Keeper)
		}
		if outer.Keeper != keeper.N || unit != 0 && render.UnitOf(outer) != unit || d.record(t.N).Settled {
			continue
		}
		if unit != 0 && outer == t {
			d.halt(d.edit(t), state.HaltedByFailure, reason)
		} else {
			d.halt(d.edit(t), state.HaltedFromOutside, "")
		}
	}
}

// halt settles a record without successors, and cancels it if it is open.
func (d *Decision) halt(t *state.Task, why state.Halt, reason string) {
	if t.Open() {
		d.stopChild(t, "Parent task was canceled, because a task beside it failed")
		t.Status, t.Reason, t.EndTime, t.UpdateTime, t.Delayed = model.TaskCanceled, reason, d.Now, d.Now, false
		d.run.Troubled = true
		d.happen(TaskChanged, t)
	}
	t.Halt = why
	d.markSettled(t)
	d.wakeJoins(t)
	d.steps++
}

// checkUnit tells a record's keeper if that record was the last of its unit to settle.
func (d *Decision) checkUnit(t *state.Task) {
	if t.Keeper == 0 || len(d.staged) > 0 {
		return
	}
	keeper, unit := d.record(t.Keeper), render.UnitOf(t)
	var tally render.Tally
	if !d.isFlat(keeper, unit) {
		level := d.Select(state.Select{Refs: d.unitPlan(keeper, unit).Level, Pass: render.ScopeOf(keeper, unit).Key(), InPass: true})
		level = slices.DeleteFunc(level, func(other *state.Task) bool { return other.Keeper != keeper.N })
		level = append(level, d.gatedInUnit(keeper, unit)...)
		for _, other := range level {
			tally.Add(keeper, other)
		}
		if tally.Unsettled || slices.ContainsFunc(level, d.holdsItsUnit) {
			return
		}
	}
	d.unitEnded(d.edit(keeper), unit, tally.Failure == nil && !tally.Stopped)
}

// holdsItsUnit reports whether a settled record keeps its unit from ending: by what goes on inside it, or as a TERMINATE.
func (d *Decision) holdsItsUnit(t *state.Task) bool {
	if t.Loop.Unsettled > 0 || t.Member != 0 && (isTerminator(t) || t.Loop.Terminated) {
		return true
	}
	return t.Fan.Width > 0 && (len(d.Select(state.Select{Fork: t.N, After: t.N, Open: true, Limit: 1})) > 0 ||
		len(d.Select(state.Select{Fork: t.N, After: t.N, Owed: true, Limit: 1})) > 0)
}

func (d *Decision) unitEnded(keeper *state.Task, unit int, succeeded bool) {
	switch {
	case keeper.Type != model.TypeForEach && succeeded:
		keeper.Members = withMember(keeper.Members, unit, state.MemberSucceeded)
	case keeper.Type != model.TypeForEach:
		keeper.Members = withMember(keeper.Members, unit, state.MemberFailed)
	case succeeded:
		keeper.Each.Succeeded++
	default:
		keeper.Each.Failed++
	}
	d.wake(keeper)
}

func withMember(members string, unit int, letter byte) string {
	return members[:unit-1] + string(letter) + members[unit:]
}

// absorbed reports whether a record is inside a keeper that has succeeded, whose failures are then left alone.
func (d *Decision) absorbed(t *state.Task) bool {
	for t.Keeper != 0 {
		if t = d.record(t.Keeper); t.Status.Successful() {
			return true
		}
	}
	return false
}

// keeps reports whether a record is one of the keepers around t.
func (d *Decision) keeps(keeper, t *state.Task) bool {
	for t.Keeper > keeper.N {
		t = d.record(t.Keeper)
	}
	return t.Keeper == keeper.N
}

// sharesKeeper reports whether the keeper of t is around other too.
func (d *Decision) sharesKeeper(t, other *state.Task) bool { return d.keeps(d.record(t.Keeper), other) }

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
			reopened[unit{t.Keeper, render.UnitOf(t)}] = true
		}
		if t.Halt == state.HaltedFromOutside && isSetback(t) && d.record(t.Keeper).Open() {
			t = d.edit(t)
			t.Halt = state.HaltedByFailure
		}
		if t.Halt == state.HaltedByFailure && isSetback(t) {
			failed[unit{t.Keeper, render.UnitOf(t)}] = true
		}
	}
	for _, t := range records {
		// A failure that stands in a reopened unit is met again, or the rest of the unit would wait for what follows it.
		own := unit{t.Keeper, render.UnitOf(t)}
		if t.Halt != state.NotHalted && !t.Retried && d.record(t.Keeper).Open() && (reopened[own] || t.Status.Successful() && !failed[own]) {
			t = d.edit(t)
			t.Halt, t.Settled = state.NotHalted, false
		}
	}
}

// recountKeepers works out how each open keeper's units stand.
func (d *Decision) recountKeepers(records []*state.Task) {
	kept := map[int][]*state.Task{}
	for _, t := range records {
		kept[t.Keeper] = append(kept[t.Keeper], t)
	}
	for _, keeper := range records {
		if !keeper.Open() || !d.node(keeper).IsKeeper() {
			continue
		}
		keeper = d.edit(keeper)
		tallies := render.Tallies(keeper, kept[keeper.N])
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

func recountMembers(dag *state.Task, records []*state.Task, tallies map[int]*render.Tally) {
	members := slices.Repeat([]byte{state.MemberPending}, len(dag.Members))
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
