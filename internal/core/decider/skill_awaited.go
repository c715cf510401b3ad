package decider

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// The awaited skills are the SKILL attempts that the flow has not moved past. An item lists those of one anchor in
// one pass: one, unless a reopening has revived another. Joins and boundaries find attempts by ref, and skills by these items.

func awaitedID(anchor state.SkillAnchor, scope state.Scope) string {
	return state.EntryID(anchor.Name(), scope.Key())
}

func unitList(boundary, unit int) string {
	if boundary == 0 {
		return ""
	}
	return fmt.Sprint(boundary, " ", unit)
}

func (s *skills) awaitedAt(anchor state.SkillAnchor, scope state.Scope) []*state.Task {
	if !s.mayStandAt(anchor) {
		return nil
	}
	return s.awaited(state.RunItemSelect{IDs: []string{awaitedID(anchor, scope)}})
}

// awaitedInUnit returns the skills that the flow waits for anywhere in a failure boundary's unit.
func (s *skills) awaitedInUnit(boundary *state.Task, unit int) []*state.Task {
	if !s.mayStandIn(boundary) {
		return nil
	}
	return s.awaited(state.RunItemSelect{List: unitList(boundary.N, unit)})
}

// mayStandIn is false for a failure boundary that no skill can stand in.
func (s *skills) mayStandIn(boundary *state.Task) bool {
	return s.counts.Anchors != 0 && !boundary.OfSkill()
}

func (s *skills) awaited(selection state.RunItemSelect) (attempts []*state.Task) {
	selection.Kind = state.AwaitedSkillItems
	for _, item := range s.d.items.find(selection) {
		var numbers []int
		must(0, json.Unmarshal(item.Body, &numbers))
		for _, n := range numbers {
			if t := s.d.attempts.find(n); t != nil {
				attempts = append(attempts, t)
			}
		}
	}
	return attempts
}

// setAwaited adds a SKILL attempt to those awaited at its anchor, or takes it out.
func (s *skills) setAwaited(t *state.Task, waits bool) {
	anchor := t.Skill.Anchor
	if anchor.Ref() == "" {
		return
	}
	var numbers []int
	for _, other := range s.awaitedAt(anchor, t.Scope) {
		if other.N != t.N {
			numbers = append(numbers, other.N)
		}
	}
	if waits {
		numbers = append(numbers, t.N)
	}
	if id := awaitedID(anchor, t.Scope); numbers == nil {
		s.d.items.drop(state.AwaitedSkillItems, id)
	} else {
		s.d.items.put(state.RunItem{Kind: state.AwaitedSkillItems, ID: id, List: unitList(t.Boundary, graph.UnitOf(t)), Body: must(json.Marshal(numbers))})
	}
}

// runAfter reports whether skills are under way after an attempt, or after a switch that ends with it. Joins wait for them.
func (s *skills) runAfter(t *state.Task) bool {
	if s.counts.Anchors == 0 || t.Fork != 0 || t.OfSkill() {
		return false
	}
	for node := s.d.flowNode(t); ; node = node.Parent {
		if slices.ContainsFunc(s.awaitedAt(state.SkillAnchor{After: node.Ref}, t.Scope), func(skill *state.Task) bool { return !skill.Settled }) {
			return true
		} else if !node.EndsCase() {
			return false
		}
	}
}

// anchorBy returns the anchor before or after a task.
func anchorBy(node *plan.Node, after bool) state.SkillAnchor {
	if after {
		return state.SkillAnchor{After: node.Ref}
	}
	return state.SkillAnchor{Before: node.Ref}
}
