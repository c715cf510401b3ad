package decider

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// passage walks a plan beside the run's records, and finds the tasks that the flow is beyond without having run them.
type passage struct {
	d       *Decision
	records records
	// scope is the pass that is walked, if it is not the whole run.
	scope  state.Scope
	passed map[string]bool
}

// passedIn returns those refs for a plan that the records fit.
func (u upgrades) passedIn(p *plan.Plan, records records) map[string]bool {
	walk := passage{u.d, records, nil, map[string]bool{}}
	walk.list(p.First, u.d.run.Begun)
	return walk.passed
}

// list takes whether the flow has come to a list, or never will, and returns the same of the list's end.
func (p passage) list(first *plan.Node, beyond bool) bool {
	// After a retry the flow may be at an earlier task again, having once come further.
	var furthest *plan.Node
	for node := first; node != nil; node = node.Sibling {
		if p.attempt(node) != nil || p.waitsAt(node, false) || p.waitsAt(node, true) {
			furthest = node
		}
	}
	for node := first; node != nil; node = node.Sibling {
		if node == furthest {
			furthest = nil
		}
		beyond = beyond && !p.waitsAt(node, false) || furthest != nil
		if t := p.attempt(node); t != nil {
			beyond = p.task(node, t)
		} else if beyond {
			p.passAll(node)
		}
		beyond = beyond && !p.waitsAt(node, true)
	}
	return beyond
}

// attempt returns nil for a task that is skipped, as the flow steps over that.
func (p passage) attempt(node *plan.Node) *state.Task {
	if slices.Contains(p.d.run.Skipped, node.Ref) {
		return nil
	}
	return p.records.of(node)
}

func (p passage) waitsAt(node *plan.Node, after bool) bool {
	return len(p.d.skills.awaitedAt(anchorBy(node, after), p.scope)) > 0
}

// passAll marks a task and all inside it, but for those with a record.
func (p passage) passAll(node *plan.Node) {
	for _, each := range append([]*plan.Node{node}, node.Inner()...) {
		if p.records.of(each) == nil {
			p.passed[each.Ref] = true
		}
	}
}

// task walks what is inside a task that has an attempt, and reports whether the flow has left it.
func (p passage) task(node *plan.Node, t *state.Task) (left bool) {
	left = t.Final() && t.Halt == state.NotHalted && !isTerminator(t)
	switch {
	case node.Is(kind.Loop|kind.Boundary) && isEmptied(t):
		p.passAll(node)
	case node.Is(kind.Loop):
	case node.Kind == model.TypeDAG:
		p.members(node, t)
	case node.Is(kind.Switch | kind.Fork):
		leftAll := true
		for _, first := range node.Branches {
			leftAll = p.list(first, t.Status.Successful()) && leftAll
		}
		if t.Branched && node.Is(kind.Switch) {
			return leftAll
		}
	}
	return left
}

// members walks an unfinished DAG. A member is passed if one that has started depends on it, however indirectly.
func (p passage) members(dag *plan.Node, t *state.Task) {
	letters := p.d.upgrades.lettersOf(t)
	begun := make([]bool, len(dag.Units))
	var reach func(int)
	reach = func(i int) {
		if i < 0 || begun[i] {
			return
		}
		begun[i] = true
		for _, need := range dag.Units[i].Needs {
			reach(need)
		}
	}
	for i, member := range dag.Branches {
		if letter, known := letters[member.Ref]; known && letter != state.MemberUnstarted {
			reach(i)
		}
	}
	for i, member := range dag.Branches {
		p.list(member, begun[i])
	}
}

// outermost lists the passed refs that are inside no other.
func outermost(p *plan.Plan, passed map[string]bool) (refs []string) {
	for _, node := range p.Nodes {
		if passed[node.Ref] && (node.Parent == nil || !passed[node.Parent.Ref]) {
			refs = append(refs, node.Ref)
		}
	}
	return refs
}

// hasPassed reports whether the run's header lists a task of the run's own plan as passed.
func (u upgrades) hasPassed(node *plan.Node) bool {
	return slices.Contains(u.d.run.Upgrades.Passed, node.Ref) && node.Plan.Hash == u.d.run.Plan
}

// recount keeps those of the formerly passed tasks that a reopening has not put ahead of the flow again.
func (u upgrades) recount(formerly []string) {
	if len(formerly) == 0 {
		return
	}
	p := u.d.plan()
	passed := u.passedIn(p, recordsOf(u.d.reopening.all()))
	u.d.run.Upgrades.Passed = slices.DeleteFunc(slices.Clone(formerly), func(ref string) bool { return !passed[ref] })
}

// stepsOver reports whether the flow leaves out a task that it has come to, because it had passed the place before the task was there.
// It comes to such a place in a DAG, and on its second way through a reopened run.
func (u upgrades) stepsOver(node *plan.Node, at position) bool {
	if u.d.run.Upgrades.Count == 0 || at.fork != 0 || at.skill != 0 {
		return false
	}
	return u.hasPassed(node) || len(at.scope) > 0 && u.d.run.Generation > 0 && u.isOvertaken(node, at.scope)
}

// isOvertaken reports whether, in one pass of a loop, a task has no attempt while a later one of its list has.
func (u upgrades) isOvertaken(node *plan.Node, scope state.Scope) bool {
	var later []string
	for next := node.Sibling; next != nil; next = next.Sibling {
		later = append(later, next.Ref)
	}
	return later != nil && len(u.d.Select(state.Select{Refs: later, Pass: scope.Key(), InPass: true, Limit: 1})) > 0 &&
		graph.NewestIn(u.d, node.Ref, scope) == nil
}

// wentPastAll reports whether an upgrade has left an EXCLUSIVE_JOIN without any task to wait for.
func (u upgrades) wentPastAll(join *state.Task, node *plan.Node) bool {
	refs := slices.Concat(node.Task.JoinOn, node.Task.DefaultExclusiveJoinTask)
	return u.d.run.Upgrades.Count > 0 && len(refs) > 0 && !slices.ContainsFunc(refs, func(ref string) bool {
		return graph.Named(u.d, join, node, ref) != nil || !u.wentPast(join, node, ref)
	})
}

// wentPast reports whether a ref that a join names, and that has no attempt for it, will get none because of an upgrade.
func (u upgrades) wentPast(join *state.Task, node *plan.Node, ref string) bool {
	if u.d.run.Upgrades.Count == 0 || !join.IsOwn() {
		return false
	}
	awaited, depth := node.Awaits(ref)
	named := u.d.plan().Node(awaited)
	if named == nil || depth == 0 {
		for named != nil && !u.hasPassed(named) {
			named = named.Parent
		}
		return named != nil
	}
	// The header lists nothing for the passes of a loop, so this one is walked.
	loop, scope := named.Loops[depth-1], join.Scope[:depth]
	walk := passage{u.d, recordsOf(u.d.Select(state.Select{Refs: loop.Body, Pass: scope.Key(), InPass: true})), scope, map[string]bool{}}
	walk.list(loop.Branches[0], true)
	return walk.passed[awaited]
}
