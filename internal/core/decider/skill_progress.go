package decider

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// progress tells which anchors the flow has passed or ruled out. It remembers, so it must not outlive a step of the flow.
// Only passed takes an anchor inside a loop.
type progress struct {
	d        *Decision
	attempts map[*plan.Node]*state.Task
	beyond   map[state.SkillAnchor]bool
}

// passed reports whether a skill that is added at an anchor now would never be reached.
func (p *progress) passed(anchor state.SkillAnchor) bool {
	node := p.d.plan().Node(anchor.Ref())
	if anchor.Ref() == "" || node == nil {
		return false
	}
	for outer := node.Parent; outer != nil; outer = outer.Parent {
		if len(outer.Loops) > 0 {
			continue
		}
		if p.skipped(outer) || outer.Is(kind.Loop|kind.Boundary) && isEmptied(p.attempt(outer)) {
			return true
		}
	}
	if len(node.Loops) > 0 {
		return p.attempt(node.Loops[0]) == nil && p.entered(node.Loops[0])
	} else if anchor.Before != "" {
		return p.entered(node)
	}
	return p.left(node)
}

// isEmptied reports whether the flow has left a loop or a failure boundary for good. A pass goes on in an optional loop that has timed out.
func isEmptied(t *state.Task) bool { return t != nil && t.Status.Successful() && t.Loop.Unsettled == 0 }

// skipped is also true of a task that an upgrade has put behind the flow.
func (p *progress) skipped(node *plan.Node) bool {
	return slices.Contains(p.d.run.Skipped, node.Ref) || p.d.upgrades.hasPassed(node)
}

// attempt returns a task's newest attempt, or nil if it has none or is skipped.
func (p *progress) attempt(node *plan.Node) *state.Task {
	t, known := p.attempts[node]
	if !known && !p.skipped(node) {
		t = graph.NewestIn(p.d, node.Ref, nil)
		p.attempts[node] = t
	}
	return t
}

// entered reports whether the flow is beyond the anchor before a task, and left whether it is beyond the one after.
func (p *progress) entered(node *plan.Node) bool {
	if p.attempt(node) != nil {
		return true
	}
	if !p.skipped(node) {
		// The flow passes a task without an attempt only where it rules out the whole list, which the list's start shows.
		first := node.Head
		for p.skipped(first) {
			first = first.Sibling
		}
		if first != node {
			return p.attempt(first) == nil && p.entered(first)
		}
	}
	return p.through(state.SkillAnchor{Before: node.Ref}, node, p.reached)
}

func (p *progress) left(node *plan.Node) bool {
	return p.through(state.SkillAnchor{After: node.Ref}, node, p.finished)
}

func (p *progress) through(anchor state.SkillAnchor, node *plan.Node, arrived func(*plan.Node) bool) bool {
	beyond, known := p.beyond[anchor]
	if !known {
		beyond = arrived(node) && len(p.d.skills.awaitedAt(anchor, nil)) == 0
		p.beyond[anchor] = beyond
	}
	return beyond
}

// reached reports whether the flow has come to the anchor before a task, or never will.
func (p *progress) reached(node *plan.Node) bool {
	parent := node.Parent
	switch {
	case node.Before != nil:
		return p.left(node.Before)
	case parent == nil:
		return p.d.run.Begun
	}
	switch t := p.attempt(parent); {
	case t == nil:
		return p.entered(parent)
	case t.Status.Successful():
		return true
	case parent.Kind == model.TypeDAG:
		letter, known := p.d.upgrades.lettersOf(t)[node.Ref]
		return known && letter != state.MemberUnstarted || p.d.upgrades.hasPassed(node)
	}
	return false
}

// finished reports whether the flow has come to the anchor after a task, or never will.
func (p *progress) finished(node *plan.Node) bool {
	switch t := p.attempt(node); {
	case t == nil:
		return p.entered(node)
	case !t.Branched:
		return t.Final() && t.Halt == state.NotHalted
	case node.Is(kind.Switch):
		return !slices.ContainsFunc(node.Branches, func(first *plan.Node) bool { return first != nil && !p.left(first.Last()) })
	default:
		return node.Is(kind.Fork) && !t.Fan.Expanding
	}
}
