package decider

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// boundaries contains failures. A failure boundary is a FOR_EACH, a DAG or a SKILL: an operator made of units,
// its batches, members or tasks, each of which fails alone.
type boundaries struct{ d *Decision }

// giveUp acts on a failure that nothing recovers from. It ends the attempt's unit if it is in one, and otherwise the run.
func (d *Decision) giveUp(t *state.Task, status model.WorkflowStatus, reason string) {
	if d.undoing.Active() {
		d.undoing.giveUp(t, reason)
		return
	}
	if t.Boundary == 0 {
		d.end(ending{status: status, reason: reason, cause: t})
		return
	}
	boundary, unit := d.attempts.edit(d.attempts.get(t.Boundary)), graph.UnitOf(t)
	d.boundaries.halt(t, state.HaltedByFailure, "")
	if !d.boundaries.isFlat(boundary, unit) {
		d.boundaries.haltWithin(boundary, unit, t.Reason)
	}
	d.boundaries.unitEnded(boundary, unit, false)
}

func (b *boundaries) unitPlan(boundary *state.Task, unit int) *plan.Unit {
	units := b.d.node(boundary).Units
	if boundary.Type != model.TypeForEach {
		return units[boundary.IndexOfMember(unit)]
	}
	return units[0]
}

// isFlat reports whether a unit is known to have one unsettled attempt at most. Reopening can give it more.
func (b *boundaries) isFlat(boundary *state.Task, unit int) bool {
	if b.d.run.Upgrades.Count > 0 && b.d.run.HasFailures { // an earlier version may have let the unit go past a failure
		return false
	}
	return b.d.run.Generation == 0 && b.unitPlan(boundary, unit).Flat
}

// haltWithin halts what is under way in a failure boundary's failed unit, or in all its units if that is 0.
func (b *boundaries) haltWithin(boundary *state.Task, unit int, reason string) {
	for _, t := range b.underWay(boundary, unit) {
		outer := t
		for outer.Boundary > boundary.N {
			outer = b.d.attempts.get(outer.Boundary)
		}
		switch {
		case outer.Boundary != boundary.N, unit != 0 && graph.UnitOf(outer) != unit: // it is elsewhere
		case b.d.attempts.get(t.N).Settled:
		case unit != 0 && outer == t:
			b.halt(b.d.attempts.edit(t), state.HaltedByFailure, reason)
		default:
			b.halt(b.d.attempts.edit(t), state.HaltedFromOutside, "")
		}
	}
}

// underWay returns at least the open and the pending attempts in a failure boundary's unit, or in all its units if that is 0.
// Where it can, it asks for them by ref, so as not to read those of every other batch.
func (b *boundaries) underWay(boundary *state.Task, unit int) (attempts []*state.Task) {
	nodes, scope := b.d.node(boundary).Inner(), boundary.Scope
	if unit != 0 {
		nodes, scope = b.unitPlan(boundary, unit).Nodes, graph.ScopeOf(boundary, unit)
	}
	// No plan has the refs of a dynamic fork's children, and awaitedInUnit finds only the skills of one unit.
	forks := slices.ContainsFunc(nodes, func(n *plan.Node) bool { return n.Kind == model.TypeForkJoinDynamic })
	hidesSkills := b.d.skills.mayStandIn(boundary) && (unit == 0 || slices.ContainsFunc(nodes, func(n *plan.Node) bool { return n.Is(kind.Boundary) }))
	open := state.Select{After: boundary.N, Pass: scope.Key(), Under: len(scope) > 0}
	if len(nodes) > 0 && !forks && !hidesSkills {
		open.Refs = plan.Refs(nodes)
		for _, skill := range b.d.skills.awaitedInUnit(boundary, unit) {
			attempts = append(attempts, b.underWay(skill, 0)...)
			if skill.Open() || skill.Pending {
				attempts = append(attempts, skill)
			}
		}
	}
	pending := open
	open.Open, pending.Pending = true, true
	return slices.SortedFunc(slices.Values(slices.Concat(attempts, b.d.Select(open), b.d.Select(pending))), byNumber)
}

// halt settles an attempt without successors, and cancels it if it is open.
func (b *boundaries) halt(t *state.Task, why state.Halt, reason string) {
	if t.Open() {
		b.d.undoing.halting(t)
		t.Status, t.Reason, t.EndTime, t.UpdateTime, t.Delayed = model.TaskCanceled, reason, b.d.Now, b.d.Now, false
		b.d.children.stop(t, "Parent task was canceled, because a task beside it failed")
		b.d.noteFailure()
		b.d.emit(TaskChanged, t)
	}
	t.Halt = why
	b.d.markSettled(t)
	b.d.agenda.wakeJoins(t)
	b.d.budget.steps++
}

// checkUnit tells an attempt's boundary if that attempt was the last of its unit to settle.
func (b *boundaries) checkUnit(t *state.Task) {
	if t.Boundary == 0 || len(b.d.attempts.staged) > 0 || b.awaitsJoin(t) {
		return
	}
	boundary, unit := b.d.attempts.get(t.Boundary), graph.UnitOf(t)
	var tally graph.Tally
	if !b.isFlat(boundary, unit) {
		level := b.d.Select(state.Select{Refs: b.unitPlan(boundary, unit).Level(), Pass: graph.ScopeOf(boundary, unit).Key(), InPass: true})
		level = slices.DeleteFunc(level, func(other *state.Task) bool { return other.Boundary != boundary.N })
		level = append(level, b.d.skills.awaitedInUnit(boundary, unit)...)
		for _, other := range level {
			tally.Add(boundary, other)
		}
		if tally.Unsettled || slices.ContainsFunc(level, b.blocksItsUnit) {
			return
		}
	}
	b.unitEnded(b.d.attempts.edit(boundary), unit, tally.Failure == nil && !tally.Stopped)
}

// awaitsJoin reports whether the JOIN of a fork around an attempt is still to settle, which spares reading the other branches.
func (b *boundaries) awaitsJoin(t *state.Task) bool {
	if t.Fork != 0 {
		return false
	}
	for outer := b.d.flowNode(t).Parent; outer != nil && !outer.Is(kind.Boundary|kind.Loop); outer = outer.Parent {
		if outer.Is(kind.Fork) {
			join := graph.NewestIn(b.d, outer.Sibling.Ref, t.Scope)
			return join != nil && !join.Settled
		}
	}
	return false
}

// blocksItsUnit reports whether a settled attempt keeps its unit from ending: by what goes on inside it, or as a TERMINATE.
func (b *boundaries) blocksItsUnit(t *state.Task) bool {
	if t.Loop.Unsettled > 0 || t.Member != 0 && (isTerminator(t) || t.Loop.Terminated) {
		return true
	}
	return t.Fan.Width > 0 && (len(b.d.Select(state.Select{Fork: t.N, After: t.N, Open: true, Limit: 1})) > 0 ||
		len(b.d.Select(state.Select{Fork: t.N, After: t.N, Pending: true, Limit: 1})) > 0)
}

func (b *boundaries) unitEnded(boundary *state.Task, unit int, succeeded bool) {
	switch {
	case boundary.Type != model.TypeForEach && succeeded:
		boundary.Members = withMember(boundary.Members, unit, state.MemberSucceeded)
	case boundary.Type != model.TypeForEach:
		boundary.Members = withMember(boundary.Members, unit, state.MemberFailed)
	case succeeded:
		boundary.Each.Succeeded++
	default:
		boundary.Each.Failed++
	}
	b.d.agenda.wake(boundary)
}

func withMember(members string, unit int, letter byte) string {
	return members[:unit-1] + string(letter) + members[unit:]
}

// firstFailure names a reason for which one of a failure boundary's units failed, as the end of a sentence.
func (b *boundaries) firstFailure(boundary *state.Task) string {
	for t := range b.d.attempts.paged(state.Select{After: boundary.N, Statuses: state.Unsuccessful}) {
		var tally graph.Tally
		if tally.Add(boundary, t); t.Boundary == boundary.N && tally.Failure != nil {
			return fmt.Sprintf(". %s is %s with the reason '%s'", t.Name(), t.Status, cmp.Or(t.Reason, "null"))
		}
	}
	return ""
}

// absorbed reports whether an attempt is inside a failure boundary that has succeeded, whose failures are then left alone.
func (b *boundaries) absorbed(t *state.Task) bool {
	for t.Boundary != 0 {
		if t = b.d.attempts.get(t.Boundary); t.Status.Successful() {
			return true
		}
	}
	return false
}

// encloses reports whether an attempt is one of the boundaries around t.
func (b *boundaries) encloses(boundary, t *state.Task) bool {
	for t.Boundary > boundary.N {
		t = b.d.attempts.get(t.Boundary)
	}
	return t.Boundary == boundary.N
}

// share reports whether the boundary of t is around other too.
func (b *boundaries) share(t, other *state.Task) bool {
	return b.encloses(b.d.attempts.get(t.Boundary), other)
}
