package decider

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// progress tells which places the flow has passed or ruled out. It remembers, so it must not outlive a step of the flow.
// Only passed takes a place inside a loop.
type progress struct {
	d       *Decision
	records map[*plan.Node]*state.Task
	beyond  map[state.SkillAnchor]bool
}

func newProgress(d *Decision) *progress {
	return &progress{d: d, records: map[*plan.Node]*state.Task{}, beyond: map[state.SkillAnchor]bool{}}
}

// passed reports whether a skill that is added at a place now would never be reached.
func (p *progress) passed(place state.SkillAnchor) bool {
	node := p.d.plan().Node(place.Ref())
	if place.Ref() == "" || node == nil {
		return false
	}
	for outer := node.Parent; outer != nil; outer = outer.Parent {
		if len(outer.Loops) > 0 {
			continue
		}
		if p.skipped(outer) {
			return true
		}
		if (outer.IsLoop() || outer.IsKeeper()) && isEmptied(p.record(outer)) {
			return true
		}
	}
	if len(node.Loops) > 0 {
		return p.record(node.Loops[0]) == nil && p.entered(node.Loops[0])
	} else if place.Before != "" {
		return p.entered(node)
	}
	return p.left(node)
}

// isEmptied reports whether the flow has left a loop or a keeper for good. A pass goes on in an optional loop that has timed out.
func isEmptied(t *state.Task) bool { return t != nil && t.Status.Successful() && t.Loop.Unsettled == 0 }

func (p *progress) skipped(node *plan.Node) bool { return slices.Contains(p.d.run.Skipped, node.Ref) }

// record returns a task's newest attempt, or nil if it has none or is skipped.
func (p *progress) record(node *plan.Node) *state.Task {
	t, known := p.records[node]
	if !known && !p.skipped(node) {
		t = graph.NewestIn(p.d, node.Ref, nil)
		p.records[node] = t
	}
	return t
}

// entered reports whether the flow is beyond the place before a task, and left whether it is beyond the one after.
func (p *progress) entered(node *plan.Node) bool {
	if p.record(node) != nil {
		return true
	}
	if !p.skipped(node) {
		// The flow passes a task without a record only where it rules out the whole list, which the list's start shows.
		first := node.Head
		for p.skipped(first) {
			first = first.Sibling
		}
		if first != node {
			return p.record(first) == nil && p.entered(first)
		}
	}
	return p.through(state.SkillAnchor{Before: node.Ref}, node, p.reached)
}

func (p *progress) left(node *plan.Node) bool {
	return p.through(state.SkillAnchor{After: node.Ref}, node, p.finished)
}

func (p *progress) through(place state.SkillAnchor, node *plan.Node, arrived func(*plan.Node) bool) bool {
	beyond, known := p.beyond[place]
	if !known {
		beyond = arrived(node) && len(p.d.gate(place, nil)) == 0
		p.beyond[place] = beyond
	}
	return beyond
}

// reached reports whether the flow has come to the place before a task, or never will.
func (p *progress) reached(node *plan.Node) bool {
	parent := node.Parent
	switch {
	case node.Before != nil:
		return p.left(node.Before)
	case parent == nil:
		return p.d.run.Begun
	}
	switch t := p.record(parent); {
	case t == nil:
		return p.entered(parent)
	case t.Status.Successful():
		return true
	case parent.Kind == model.TypeDAG:
		member := slices.Index(parent.Branches, node)
		return member < len(t.Members) && t.Members[member] != state.MemberUnstarted
	}
	return false
}

// finished reports whether the flow has come to the place after a task, or never will.
func (p *progress) finished(node *plan.Node) bool {
	switch t := p.record(node); {
	case t == nil:
		return p.entered(node)
	case !t.Branched:
		return t.Final() && t.Halt == state.NotHalted
	case node.IsSwitch():
		return !slices.ContainsFunc(node.Branches, func(first *plan.Node) bool { return first != nil && !p.left(first.Last()) })
	default:
		return node.IsFork() && !t.Fan.Expanding
	}
}
