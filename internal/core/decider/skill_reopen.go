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

// outdated reports whether an attempt is inside a skill that has been replaced or removed since.
func (s *skills) outdated(t *state.Task) bool {
	if t.InSkill == 0 {
		return false
	}
	own := s.d.attempts.get(t.InSkill)
	return t.Retired || s.get(own.PlanRef()).Version != own.Skill.Version
}

// renew gives the newest version to the SKILL attempts that are about to be reopened, and returns the attempts
// as they are then. One whose skill is removed, or now has another anchor, is SKIPPED. What they current is retired.
func (s *skills) renew(attempts []*state.Task, reopens func(*state.Task) bool) []*state.Task {
	newest := map[int]*state.Skill{}
	for _, t := range attempts {
		if t.IsSkill() && reopens(t) {
			if skill := s.get(t.PlanRef()); skill.Version != t.Skill.Version || t.Retired {
				newest[t.N] = skill
			}
		}
	}
	if len(newest) == 0 {
		return attempts
	}
	s.retire(slices.DeleteFunc(slices.Clone(attempts), func(t *state.Task) bool { return newest[t.InSkill] == nil }))
	renewed := make([]*state.Task, len(attempts))
	for i, t := range attempts {
		switch skill := newest[t.N]; {
		case skill == nil:
		case skill.Removed() || skill.Anchor != t.Skill.Anchor || t.Retired:
			t = s.d.attempts.edit(t)
			t.Status, t.Members, t.Halt, t.Settled, t.UpdateTime = model.TaskSkipped, "", state.NotHalted, false, s.d.Now
			s.retire([]*state.Task{t})
		default:
			t = s.d.attempts.edit(t)
			t.Output = state.Payload{}
			s.describe(t, skill)
		}
		renewed[i] = s.d.attempts.get(t.N)
	}
	return renewed
}

// retireEarlier retires the attempts that earlier versions of a skill left, now that it starts anew as attempt successor.
func (s *skills) retireEarlier(id string, successor int) {
	ended := slices.DeleteFunc(s.d.Select(state.Select{Refs: []string{id}}), func(t *state.Task) bool { return !t.IsSkill() || t.N == successor || t.Open() })
	if len(ended) == 0 {
		return
	}
	for _, t := range ended {
		if !t.Settled {
			s.d.boundaries.haltWithin(t, 0, "")
		}
	}
	s.retire(s.withContents(ended))
}

// withContents returns some SKILL attempts and the attempts inside them, and reads none of the run's others.
func (s *skills) withContents(skills []*state.Task) (attempts []*state.Task) {
	numbers, refs := map[int]bool{}, map[string]bool{}
	for _, t := range skills {
		numbers[t.N] = true
		for _, node := range s.d.Plan(t.Plan).Nodes {
			refs[node.Ref] = true
		}
	}
	for _, t := range s.d.Select(state.Select{Refs: slices.Sorted(maps.Keys(refs))}) {
		if !numbers[t.N] && !numbers[t.InSkill] || t.Fork != 0 {
			continue
		}
		attempts = append(attempts, t)
		if t.Fan.Width > 0 {
			attempts = append(attempts, s.d.Select(state.Select{Fork: t.N, After: t.N})...)
		}
	}
	return slices.SortedFunc(slices.Values(attempts), byNumber)
}

// retire keeps ended attempts as history, and frees their refs for another version's. A SKILL attempt keeps its position in the flow.
func (s *skills) retire(attempts []*state.Task) {
	attempts = slices.DeleteFunc(attempts, func(t *state.Task) bool { return t.Retired })
	// Their outputs can only be assembled while their refs are theirs. One that is too large stays empty.
	outputs, assembler := make([]state.Payload, len(attempts)), graph.NewAssembler(s.d)
	for i, t := range attempts {
		outputs[i] = t.Output
		if graph.Assembles(t) {
			try(func() { outputs[i] = s.d.payloads.encode(assembler.Output(t), "the output of task "+t.Name()) })
		}
	}
	for i, t := range attempts {
		t = s.d.attempts.edit(t)
		t.Ref, t.Retired, t.Output = t.Ref+state.RetiredMark, true, outputs[i]
		s.d.attempts.byRef[t.Ref] = append(s.d.attempts.byRef[t.Ref], s.d.attempts.byN[t.N])
		s.d.children.dismiss(t)
		if !t.IsSkill() {
			t.Settled, t.Pending, t.Halt, t.Fan.Expanding = true, false, state.NotHalted, false
			t.Retried = t.Retried || !t.Status.Successful()
		}
		s.counts.Retired = true
	}
}

// inheritKey gives a new attempt the idempotency key of a retired one of its name, unless that one's work was undone.
func (s *skills) inheritKey(t *state.Task) {
	if (t.InSkill == 0 || !s.counts.Retired) && !s.d.run.Undo.Rewound {
		return
	}
	if old := graph.NewestIn(s.d, t.Ref+state.RetiredMark, t.Scope); old != nil && !old.Undone && !old.KeySpent {
		t.FirstAttempt, t.Reruns = cmp.Or(old.FirstAttempt, old.N), old.Reruns
	}
}

// recount works out the skills' states, their lists and the awaited ones from the attempts alone.
func (s *skills) recount(attempts []*state.Task) {
	if !s.tracksLastOwn() {
		return
	}
	for _, awaited := range s.d.items.find(state.RunItemSelect{Kind: state.AwaitedSkillItems}) {
		s.d.items.drop(awaited.Kind, awaited.ID)
	}
	s.counts.LastOwn = 0
	byRef := map[string][]*state.Task{}
	for _, t := range attempts {
		if !t.OfSkill() && t.Seq != 0 && !t.Rewound {
			s.counts.LastOwn = t.N
		}
		if t.IsSkill() {
			byRef[t.Ref] = append(byRef[t.Ref], t)
			if !t.Settled || t.Halt != state.NotHalted {
				s.setAwaited(t, true)
			}
		}
	}
	for _, current := range s.find(state.RunItemSelect{}) {
		next := *current
		s.trace(&next, byRef[current.ID])
		if s.requeue(&next); !reflect.DeepEqual(current, &next) {
			s.save(current, &next)
		}
	}
}

// trace sets what a skill knows of its SKILL attempts, which come oldest first.
func (s *skills) trace(skill *state.Skill, attempts []*state.Task) {
	skill.Attempt, skill.Started, skill.LastAnchor = 0, false, nil
	for _, t := range attempts {
		if !t.IsSkill() {
			continue
		}
		own := t.Skill.Version == skill.Version
		skill.Started, skill.LastAnchor = skill.Started || own, new(t.Skill.Anchor)
		if own || s.sameLoop(t.Skill.Anchor, skill.Anchor) {
			skill.Attempt = t.N
		}
	}
	if skill.Started { // a retry may have started it in place
		skill.Revocable, skill.Prior = false, nil
	}
}

// spot is where an attempt stands in the run's own plan: at a task, or on one side of it. Beside the flow it has no node.
type spot struct {
	node *plan.Node
	side int
	// skill is the SKILL attempt that it is or is inside of, or 0.
	skill int
}

func (r *reopening) spotOf(t *state.Task) spot {
	if !t.OfSkill() {
		return spot{node: r.planNode(t)}
	}
	if !t.IsSkill() {
		t = r.d.attempts.get(t.InSkill)
	}
	switch anchor := t.Skill.Anchor; {
	case anchor.Before != "":
		return spot{r.d.plan().Node(anchor.Before), -1, t.N}
	case anchor.After != "":
		return spot{r.d.plan().Node(anchor.After), 1, t.N}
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
