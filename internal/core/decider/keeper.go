package decider

import (
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// giveUp acts on a failure that nothing recovers from. It ends the record's unit if it is in one, and otherwise the run.
func (d *Decision) giveUp(t *state.Task, status model.WorkflowStatus, reason string) {
	if t.Boundary == 0 {
		d.end(ending{status: status, reason: reason, cause: t})
		return
	}
	keeper, unit := d.edit(d.record(t.Boundary)), graph.UnitOf(t)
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
	for _, t := range d.underWay(keeper, unit) {
		outer := t
		for outer.Boundary > keeper.N {
			outer = d.record(outer.Boundary)
		}
		if outer.Boundary != keeper.N || unit != 0 && graph.UnitOf(outer) != unit || d.record(t.N).Settled {
			continue
		}
		if unit != 0 && outer == t {
			d.halt(d.edit(t), state.HaltedByFailure, reason)
		} else {
			d.halt(d.edit(t), state.HaltedFromOutside, "")
		}
	}
}

// underWay returns at least the open and the owed records in a keeper's unit, or in all its units if that is 0.
// Where it can, it asks for them by ref, so as not to read those of every other batch.
func (d *Decision) underWay(keeper *state.Task, unit int) (records []*state.Task) {
	nodes, scope := d.node(keeper).Inner(), keeper.Scope
	if unit != 0 {
		nodes, scope = d.unitPlan(keeper, unit).Nodes, graph.ScopeOf(keeper, unit)
	}
	// No plan has the refs of a dynamic fork's children, and gates lead only to the skills of one unit.
	forks := slices.ContainsFunc(nodes, func(n *plan.Node) bool { return n.Kind == model.TypeForkJoinDynamic })
	hidesSkills := d.mayGate(keeper) && (unit == 0 || slices.ContainsFunc(nodes, (*plan.Node).IsKeeper))
	open := state.Select{After: keeper.N, Pass: scope.Key(), Under: len(scope) > 0}
	if len(nodes) > 0 && !forks && !hidesSkills {
		open.Refs = plan.Refs(nodes)
		for _, skill := range d.gatedInUnit(keeper, unit) {
			if records = append(records, d.underWay(skill, 0)...); skill.Open() || skill.Pending {
				records = append(records, skill)
			}
		}
	}
	owed := open
	open.Open, owed.Pending = true, true
	return slices.SortedFunc(slices.Values(slices.Concat(records, d.Select(open), d.Select(owed))), byNumber)
}

// halt settles a record without successors, and cancels it if it is open.
func (d *Decision) halt(t *state.Task, why state.Halt, reason string) {
	if t.Open() {
		d.stopChild(t, "Parent task was canceled, because a task beside it failed")
		t.Status, t.Reason, t.EndTime, t.UpdateTime, t.Delayed = model.TaskCanceled, reason, d.Now, d.Now, false
		d.trouble()
		d.happen(TaskChanged, t)
	}
	t.Halt = why
	d.markSettled(t)
	d.wakeJoins(t)
	d.steps++
}

// checkUnit tells a record's keeper if that record was the last of its unit to settle.
func (d *Decision) checkUnit(t *state.Task) {
	if t.Boundary == 0 || len(d.staged) > 0 || d.awaitsJoin(t) {
		return
	}
	keeper, unit := d.record(t.Boundary), graph.UnitOf(t)
	var tally graph.Tally
	if !d.isFlat(keeper, unit) {
		level := d.Select(state.Select{Refs: d.unitPlan(keeper, unit).Level(), Pass: graph.ScopeOf(keeper, unit).Key(), InPass: true})
		level = slices.DeleteFunc(level, func(other *state.Task) bool { return other.Boundary != keeper.N })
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

// awaitsJoin reports whether the JOIN of a fork around a record is still to settle, which spares reading the other branches.
func (d *Decision) awaitsJoin(t *state.Task) bool {
	if t.Fork != 0 {
		return false
	}
	for outer := d.place(t).Parent; outer != nil && !outer.IsKeeper() && !outer.IsLoop(); outer = outer.Parent {
		if outer.IsFork() {
			join := graph.NewestIn(d, outer.Sibling.Ref, t.Scope)
			return join != nil && !join.Settled
		}
	}
	return false
}

// holdsItsUnit reports whether a settled record keeps its unit from ending: by what goes on inside it, or as a TERMINATE.
func (d *Decision) holdsItsUnit(t *state.Task) bool {
	if t.Loop.Unsettled > 0 || t.Member != 0 && (isTerminator(t) || t.Loop.Terminated) {
		return true
	}
	return t.Fan.Width > 0 && (len(d.Select(state.Select{Fork: t.N, After: t.N, Open: true, Limit: 1})) > 0 ||
		len(d.Select(state.Select{Fork: t.N, After: t.N, Pending: true, Limit: 1})) > 0)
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

// firstFailure names a reason for which one of a keeper's units failed, as the end of a sentence.
func (d *Decision) firstFailure(keeper *state.Task) string {
	for t := range d.paged(state.Select{After: keeper.N, Statuses: state.Unsuccessful}) {
		var tally graph.Tally
		if tally.Add(keeper, t); t.Boundary == keeper.N && tally.Failure != nil {
			return fmt.Sprintf(". %s is %s with the reason '%s'", t.Name(), t.Status, orNull(t.Reason))
		}
	}
	return ""
}
