package decider

import (
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// A gate lists the SKILL records that the flow has not moved past, at one place in one pass. It has one, unless a
// reopening has revived an earlier one. Joins and keepers find records by the refs of their plan, and skills by gates.

func gateID(place state.SkillAnchor, scope state.Scope) string {
	return state.EntryID(place.Name(), scope.Key())
}

func unitLine(keeper, unit int) string {
	if keeper == 0 {
		return ""
	}
	return fmt.Sprint(keeper, " ", unit)
}

func (d *Decision) gate(place state.SkillAnchor, scope state.Scope) []*state.Task {
	if !d.mayHaveSkills(place) {
		return nil
	}
	return d.gated(state.RunItemSelect{IDs: []string{gateID(place, scope)}})
}

// gatedInUnit returns the skills that the flow waits for anywhere in a keeper's unit.
func (d *Decision) gatedInUnit(keeper *state.Task, unit int) []*state.Task {
	if !d.mayGate(keeper) {
		return nil
	}
	return d.gated(state.RunItemSelect{List: unitLine(keeper.N, unit)})
}

// mayGate is false for a keeper that no skill can stand in.
func (d *Decision) mayGate(keeper *state.Task) bool {
	return d.run.Skills.Anchors != 0 && !keeper.OfSkill()
}

func (d *Decision) gated(s state.RunItemSelect) (records []*state.Task) {
	s.Kind = state.AwaitedSkillItems
	for _, item := range d.Items(s) {
		var numbers []int
		must(0, json.Unmarshal(item.Body, &numbers))
		for _, n := range numbers {
			if t := d.find(n); t != nil {
				records = append(records, t)
			}
		}
	}
	return records
}

// setGate adds a SKILL record to the gate of its place, or takes it out.
func (d *Decision) setGate(t *state.Task, waits bool) {
	place := t.Skill.Anchor
	if place.Ref() == "" {
		return
	}
	var numbers []int
	for _, other := range d.gate(place, t.Scope) {
		if other.N != t.N {
			numbers = append(numbers, other.N)
		}
	}
	if waits {
		numbers = append(numbers, t.N)
	}
	if id := gateID(place, t.Scope); numbers == nil {
		d.dropItem(state.AwaitedSkillItems, id)
	} else {
		d.putItem(state.RunItem{Kind: state.AwaitedSkillItems, ID: id, List: unitLine(t.Boundary, graph.UnitOf(t)), Body: must(json.Marshal(numbers))})
	}
}

// trailed reports whether skills are under way after a record, or after a switch that ends with it. Joins wait for them.
func (d *Decision) trailed(t *state.Task) bool {
	if d.run.Skills.Anchors == 0 || t.Fork != 0 || t.OfSkill() {
		return false
	}
	for node := d.place(t); ; node = node.Parent {
		if slices.ContainsFunc(d.gate(state.SkillAnchor{After: node.Ref}, t.Scope), func(skill *state.Task) bool { return !skill.Settled }) {
			return true
		} else if !node.EndsCase() {
			return false
		}
	}
}

// wakeJoinsBehind wakes the joins that a SKILL record may have held back.
func (d *Decision) wakeJoinsBehind(t *state.Task) {
	if after := t.Skill.Anchor.After; after != "" {
		for _, ref := range d.plan().Node(after).Endings() {
			d.wakeJoinsOn(d.plan(), ref, t.Scope, 0)
		}
	}
}

// placeBy returns the place before or after a task.
func placeBy(node *plan.Node, after bool) state.SkillAnchor {
	if after {
		return state.SkillAnchor{After: node.Ref}
	}
	return state.SkillAnchor{Before: node.Ref}
}
