package decider

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// outdated reports whether a record is inside a skill that has been replaced or removed since.
func (d *Decision) outdated(t *state.Task) bool {
	if t.InSkill == 0 {
		return false
	}
	own := d.record(t.InSkill)
	return t.Retired || d.skill(own.PlanRef()).Version != own.Skill.Version
}

// renewSkills gives the newest version to the SKILL records that are about to be reopened, and returns the records
// as they are then. One whose skill is removed, or now has another place, is SKIPPED. What they held is retired.
func (d *Decision) renewSkills(records []*state.Task, reopens func(*state.Task) bool) []*state.Task {
	newest := map[int]*state.Skill{}
	for _, t := range records {
		if t.IsSkill() && reopens(t) {
			if skill := d.skill(t.PlanRef()); skill.Version != t.Skill.Version || t.Retired {
				newest[t.N] = skill
			}
		}
	}
	if len(newest) == 0 {
		return records
	}
	d.retire(slices.DeleteFunc(slices.Clone(records), func(t *state.Task) bool { return newest[t.InSkill] == nil }))
	renewed := make([]*state.Task, len(records))
	for i, t := range records {
		switch skill := newest[t.N]; {
		case skill == nil:
		case skill.Removed() || skill.Anchor != t.Skill.Anchor || t.Retired:
			t = d.edit(t)
			t.Status, t.Members, t.Halt, t.Settled, t.UpdateTime = model.TaskSkipped, "", state.NotHalted, false, d.Now
			d.retire([]*state.Task{t})
		default:
			t = d.edit(t)
			t.Output = state.Payload{}
			d.describeSkill(t, skill)
		}
		renewed[i] = d.record(t.N)
	}
	return renewed
}

// retireSkill retires the records that earlier versions of a skill left, now that it starts anew as record successor.
func (d *Decision) retireSkill(id string, successor int) {
	ended := slices.DeleteFunc(d.Select(state.Select{Refs: []string{id}}), func(t *state.Task) bool { return !t.IsSkill() || t.N == successor || t.Open() })
	if len(ended) == 0 {
		return
	}
	for _, t := range ended {
		if !t.Settled {
			d.haltWithin(t, 0, "")
		}
	}
	d.retire(d.withContents(ended))
}

// withContents returns some SKILL records and the records inside them, and reads none of the run's others.
func (d *Decision) withContents(skills []*state.Task) (records []*state.Task) {
	numbers, refs := map[int]bool{}, map[string]bool{}
	for _, t := range skills {
		numbers[t.N] = true
		for _, node := range d.Plan(t.Plan).Nodes {
			refs[node.Ref] = true
		}
	}
	for _, t := range d.Select(state.Select{Refs: slices.Sorted(maps.Keys(refs))}) {
		if !numbers[t.N] && !numbers[t.InSkill] || t.Fork != 0 {
			continue
		}
		if records = append(records, t); t.Fan.Width > 0 {
			records = append(records, d.Select(state.Select{Fork: t.N, After: t.N})...)
		}
	}
	return slices.SortedFunc(slices.Values(records), byNumber)
}

// retire keeps ended records as history, and frees their refs for another version's. A SKILL record keeps its place in the flow.
func (d *Decision) retire(records []*state.Task) {
	records = slices.DeleteFunc(records, func(t *state.Task) bool { return t.Retired })
	// Their outputs can only be assembled while their refs are theirs. One that is too large stays empty.
	outputs, assembler := make([]state.Payload, len(records)), graph.NewAssembler(d)
	for i, t := range records {
		if outputs[i] = t.Output; graph.Assembles(t) {
			try(func() { outputs[i] = d.payload(assembler.Output(t), "the output of task "+t.Name()) })
		}
	}
	for i, t := range records {
		t = d.edit(t)
		t.Ref, t.Retired, t.Output = t.Ref+state.RetiredMark, true, outputs[i]
		d.byRef[t.Ref] = append(d.byRef[t.Ref], d.byN[t.N])
		if d.dismissChild(t); !t.IsSkill() {
			t.Settled, t.Pending, t.Halt, t.Fan.Expanding = true, false, state.NotHalted, false
			t.Retried = t.Retried || !t.Status.Successful()
		}
		d.run.Skills.Retired = true
	}
}

// inheritKey gives a new record inside a skill the idempotency key that its name had in an earlier version.
func (d *Decision) inheritKey(t *state.Task) {
	if t.InSkill == 0 || !d.run.Skills.Retired {
		return
	}
	if old := graph.NewestIn(d, t.Ref+state.RetiredMark, t.Scope); old != nil {
		t.FirstAttempt, t.Reruns = cmp.Or(old.FirstAttempt, old.N), old.Reruns
	}
}

// recountSkills works out the skills' states, their lines and the gates from the records alone.
func (d *Decision) recountSkills(records []*state.Task) {
	counts := &d.run.Skills
	if counts.Total == 0 {
		return
	}
	for _, gate := range d.Items(state.RunItemSelect{Kind: state.AwaitedSkillItems}) {
		d.dropItem(gate.Kind, gate.ID)
	}
	counts.LastOwn = 0
	byRef := map[string][]*state.Task{}
	for _, t := range records {
		if !t.OfSkill() && t.Seq != 0 {
			counts.LastOwn = t.N
		}
		if t.IsSkill() {
			byRef[t.Ref] = append(byRef[t.Ref], t)
			if !t.Settled || t.Halt != state.NotHalted {
				d.setGate(t, true)
			}
		}
	}
	for _, held := range d.skills(state.RunItemSelect{}) {
		next := *held
		d.traceSkill(&next, byRef[held.ID])
		if d.requeueSkill(&next); !reflect.DeepEqual(held, &next) {
			d.saveSkill(held, &next)
		}
	}
}

// traceSkill sets what a skill knows of its SKILL records, which come oldest first.
func (d *Decision) traceSkill(skill *state.Skill, records []*state.Task) {
	skill.Attempt, skill.Started, skill.LastAnchor = 0, false, nil
	for _, t := range records {
		if !t.IsSkill() {
			continue
		}
		own := t.Skill.Version == skill.Version
		skill.Started, skill.LastAnchor = skill.Started || own, new(t.Skill.Anchor)
		if own || d.sameLoop(t.Skill.Anchor, skill.Anchor) {
			skill.Attempt = t.N
		}
	}
	if skill.Started { // a retry may have started it in place
		skill.Revocable, skill.Prior = false, nil
	}
}

// spot is where a record stands in the run's own plan: at a task, or on one side of it. Beside the flow it has no node.
type spot struct {
	node *plan.Node
	side int
	// skill is the SKILL record that it is or is inside of, or 0.
	skill int
}

func (d *Decision) spotOf(t *state.Task) spot {
	if !t.OfSkill() {
		return spot{node: d.anchor(t)}
	}
	if !t.IsSkill() {
		t = d.record(t.InSkill)
	}
	switch place := t.Skill.Anchor; {
	case place.Before != "":
		return spot{d.plan().Node(place.Before), -1, t.N}
	case place.After != "":
		return spot{d.plan().Node(place.After), 1, t.N}
	}
	return spot{skill: t.N}
}

// precedes reports whether the flow reaches other only by way of this spot. They are not in one skill.
func (s spot) precedes(other spot) bool {
	switch {
	case s.node == nil || other.node == nil:
		return false
	case s.node == other.node:
		return cmp.Or(cmp.Compare(s.side, other.side), cmp.Compare(s.skill, other.skill)) < 0
	case s.node.Contains(other.node):
		return s.side <= 0
	case other.node.Contains(s.node):
		return other.side > 0
	}
	return s.node.Precedes(other.node)
}
