package decider

import (
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// isStale reports whether an attempt was made from an earlier version of a task of the run's plan.
func (u upgrades) isStale(t *state.Task) bool {
	return u.d.run.Upgrades.Count > 0 && t.Plan != u.d.run.Plan && t.IsOwn() && u.d.plan().Node(t.PlanRef()) != nil
}

// renewed returns the task that says what follows an ended attempt, given the one that the attempt behaved as.
func (u upgrades) renewed(t *state.Task, node *plan.Node) *plan.Node {
	if !u.isStale(t) {
		return node
	}
	node = u.d.flowNode(t)
	if node.Kind == model.TypeDynamic && t.Status.Retriable() { // its retries are those of the task that it now names
		return u.d.resolveDynamic(new(*t), node, u.d.expressions.inputOf(t, node))
	}
	return node
}

// wasOptional reports whether the flow forgives an ended attempt's failure, by the version under which it settles.
func (u upgrades) wasOptional(t *state.Task) bool {
	switch {
	case !u.isStale(t):
		return u.d.node(t).Task.Optional
	case t.Settled:
		return t.Status == model.TaskCompletedWithErrors
	}
	return u.d.flowNode(t).Task.Optional
}

// refresh gives an attempt that is about to start over its task and input from the run's version alone.
// It reports false if that is where they came from.
func (u upgrades) refresh(t *state.Task) bool {
	if !u.isStale(t) {
		return false
	}
	node := u.d.flowNode(t)
	t.Plan, t.Shape = u.d.run.Plan, ""
	u.d.takeInput(t, node)
	return true
}

// carryUnderWay moves the loops, joins and failure boundaries that are under way to the run's plan.
func (u upgrades) carryUnderWay(from *plan.Plan) {
	var open state.Select
	if u.d.run.Unsettled > fewAttempts { // most may be a dynamic fork's children
		open.Refs = plan.Refs(slices.DeleteFunc(slices.Clone(from.Nodes), func(node *plan.Node) bool { return !waitsOnOthers(node) }))
		if len(open.Refs) == 0 {
			return
		}
	}
	pending := open
	open.Open, pending.Pending = true, true
	for _, t := range slices.Concat(u.d.Select(open), u.d.Select(pending)) {
		if t = u.d.attempts.latest(t); !u.isStale(t) || !waitsOnOthers(u.d.node(t)) {
			continue
		}
		t = u.d.attempts.edit(t)
		u.carry(t)
		if !u.d.node(t).Is(kind.Loop) { // what it waits for may have changed
			u.d.agenda.wake(t)
		}
	}
}

// carry moves a loop, a join or a failure boundary to the run's plan, with the input and the counters that it has.
func (u upgrades) carry(t *state.Task) {
	if !u.isStale(t) || !waitsOnOthers(u.d.node(t)) {
		return
	}
	old, next := u.d.node(t), u.d.flowNode(t)
	if next.Is(kind.Boundary) {
		carried := &state.Carried{Tails: formerTails(t, old, next)}
		if next.Kind == model.TypeDAG {
			carried.Members, t.Members = renumber(t, old, next)
		}
		if t.Carried = carried; carried.Tails == nil && carried.Members == nil {
			t.Carried = nil
		}
	}
	named, trusted := exposedBy(next.Plan), slices.Concat(u.d.run.Secrets, old.Plan.Secrets)
	t.Input, t.Output = u.d.disarmed(t.Input, named, trusted), u.d.disarmed(t.Output, named, trusted)
	t.Plan, t.Join.Ended = u.d.run.Plan, 0
}

// renumber keeps the numbers of a DAG's members, since the attempts inside them hold those, and gives new ones the next.
func renumber(t *state.Task, old, next *plan.Node) (numbers []int, letters string) {
	known, count := map[string]int{}, len(t.Members)
	for i, member := range old.Branches {
		known[member.Ref], count = t.MemberAt(i), max(count, t.MemberAt(i))
	}
	asListed := true
	for i, member := range next.Branches {
		number := known[member.Ref]
		if number == 0 {
			count++
			number = count
		}
		numbers, asListed = append(numbers, number), asListed && number == i+1
	}
	if asListed {
		numbers = nil
	}
	return numbers, t.Members + strings.Repeat(string(state.MemberUnstarted), count-len(t.Members))
}

// lettersOf says how each member of a DAG attempt is doing, by its ref.
func (u upgrades) lettersOf(dag *state.Task) map[string]byte {
	letters := map[string]byte{}
	for i, member := range u.d.node(dag).Branches {
		if number := dag.MemberAt(i); number <= len(dag.Members) {
			letters[member.Ref] = dag.Members[number-1]
		}
	}
	return letters
}

// formerTails lists the refs that ended one of a failure boundary's units in an earlier version, and now come before its end.
func formerTails(t *state.Task, old, next *plan.Node) (refs []string) {
	var candidates []string
	if t.Carried != nil {
		candidates = slices.Clone(t.Carried.Tails)
	}
	for _, unit := range old.Units {
		candidates = append(candidates, unit.Tails...)
	}
	current := map[string]bool{}
	for _, unit := range next.Units {
		for _, ref := range unit.Tails {
			current[ref] = true
		}
	}
	for _, ref := range sortedSet(candidates) {
		node := next.Plan.Node(ref)
		if node == nil || current[ref] {
			continue
		}
		outer := node.Parent
		for outer != nil && outer.Is(kind.Switch) {
			outer = outer.Parent
		}
		if outer == next {
			refs = append(refs, ref)
		}
	}
	return refs
}
