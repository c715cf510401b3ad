package decider

import (
	"cmp"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// skillOperator is a failure boundary with one unit: the skill's tasks, in a plan of their own. It opens as a DAG does.
type skillOperator struct{ dagOperator }

func (skillOperator) act(d *Decision, t *state.Task, node *plan.Node) {
	switch t.Members[0] {
	case state.MemberUnstarted:
		t.Members = string(state.MemberRunning)
		d.start(node.Branches[0], unitPosition(t, 1))
	case state.MemberSucceeded:
		d.succeed(t, nil)
	case state.MemberFailed:
		d.fail(t, model.TaskFailed, "Skill "+t.Name()+" failed"+d.boundaries.firstFailure(t))
	}
}

// failAt fails the skill in which the flow cannot go on from t, since that skill may be optional. It is false if there is none.
func (s *skills) failAt(t *state.Task, reason string) bool {
	switch {
	case t != nil && t.IsSkill() && t.Open():
	case t != nil && t.InSkill != 0:
		t.Pending = true // or haltWithin would not find it
		t = s.d.attempts.edit(s.d.attempts.get(t.InSkill))
		s.d.boundaries.haltWithin(t, 0, "")
	default:
		return false
	}
	if t.Open() {
		s.d.fail(t, model.TaskFailed, reason)
	}
	return true
}

// failed tells the rollout that sent a SKILL attempt's skill, if one did.
func (s *skills) failed(t *state.Task) {
	if t.Skill.Rollout != "" {
		s.d.emit(SkillFailed, t)
	}
}

// startAt stages the next skill at the anchor before or after a task. last is the one that has just ended there, or nil.
// If stops is false, the flow goes on. If it is true without an attempt, another strand of a reopened run waits there.
func (s *skills) startAt(node *plan.Node, after bool, at position, last *state.Task) (t *state.Task, stops bool) {
	anchor := anchorBy(node, after)
	if at.fork != 0 || at.skill != 0 || !s.mayStandAt(anchor) {
		return nil, false
	}
	if s.d.run.Generation > 0 && slices.ContainsFunc(s.awaitedAt(anchor, at.scope), func(t *state.Task) bool { return last == nil || t.N != last.N }) {
		return nil, true
	}
	var skill *state.Skill
	var cursor state.SkillCursor
	if len(at.scope) > 0 {
		skill, cursor = s.nextInPass(anchor, at.scope, last)
	} else {
		skill = cmp.Or(s.find(state.RunItemSelect{List: anchor.Name(), Limit: 1})...)
	}
	if skill == nil {
		return nil, false
	}
	return s.stage(skill, at, cursor), true
}

// nextInPass returns the first skill of an anchor in a loop that has not run in a pass, or nil. Such skills never leave their list.
func (s *skills) nextInPass(anchor state.SkillAnchor, scope state.Scope, last *state.Task) (*state.Skill, state.SkillCursor) {
	hasRun := func(skill *state.Skill) bool {
		t := graph.NewestIn(s.d, skill.ID, scope)
		return t != nil && t.IsSkill() && slices.Equal(t.Scope, scope)
	}
	var cursor state.SkillCursor
	if last != nil {
		cursor = last.Skill.Cursor
	}
	if cursor.Arrival != 0 && cursor.Seen < s.counts.LastLooped {
		for _, skill := range s.find(state.RunItemSelect{List: anchor.Name()}) {
			overtaken := cmp.Or(cmp.Compare(skill.Order, cursor.Order), cmp.Compare(skill.Arrival, cursor.Arrival)) <= 0
			if overtaken && skill.Given > cursor.Seen && !hasRun(skill) {
				return skill, cursor
			}
		}
	}
	for cursor.Seen = s.counts.LastLooped; ; {
		next := s.find(state.RunItemSelect{List: anchor.Name(), AfterOrder: cursor.Order, AfterSeq: cursor.Arrival, Limit: 1})
		if len(next) == 0 {
			return nil, cursor
		}
		cursor.Order, cursor.Arrival = next[0].Order, next[0].Arrival
		if !hasRun(next[0]) {
			return next[0], cursor
		}
	}
}

// goPast lets the flow go on from the anchor of a skill that has ended.
func (s *skills) goPast(t *state.Task) {
	if anchor := t.Skill.Anchor; anchor.Ref() != "" {
		s.d.flow(s.d.plan().Node(anchor.Ref()), anchor.After != "", positionOf(t), t)
		s.setAwaited(t, false)
	}
}

func (s *skills) readyBeside() bool { return s.counts.Beside > 0 }

// startBeside starts some of the skills that have no anchor.
func (s *skills) startBeside() {
	for _, skill := range s.find(state.RunItemSelect{List: state.SkillAnchor{}.Name(), Limit: s.d.budget.chunk()}) {
		s.stage(skill, position{}, state.SkillCursor{})
	}
}

func (s *skills) stage(skill *state.Skill, at position, cursor state.SkillCursor) *state.Task {
	t := s.d.stage(skill.ID, at)
	t.Skill.Cursor = cursor
	s.describe(t, skill)
	s.d.open(t, s.d.node(t), 0)
	return t
}

// describe makes a SKILL attempt that of one version.
func (s *skills) describe(t *state.Task, skill *state.Skill) {
	t.Plan, t.Skill.Version, t.Skill.Anchor, t.Skill.Rollout = skill.Plan, skill.Version, skill.Anchor, skill.Sender.Rollout
	input := jsonv.NewObject("version", number(skill.Version), "order", jsonv.Int(skill.Order))
	if anchor := skill.Anchor; anchor.Before != "" {
		input.Set("before", anchor.Before)
	} else if anchor.After != "" {
		input.Set("after", anchor.After)
	}
	t.Input = state.Payload{Data: jsonv.Encode(input)}
}

// created is called for each new attempt, once its step has succeeded.
func (s *skills) created(t *state.Task) {
	if s.tracksLastOwn() && !t.OfSkill() && t.Undoes == 0 {
		s.counts.LastOwn = t.N
	}
	if !t.IsSkill() {
		return
	}
	current := s.get(t.Ref)
	if current.LastAnchor != nil && !s.sameLoop(*current.LastAnchor, current.Anchor) {
		s.retireEarlier(current.ID, t.N)
	}
	next := *current
	next.Attempt, next.Started, next.LastAnchor, next.Revocable, next.Prior = t.N, true, &current.Anchor, false, nil
	next.State, next.Queued = model.SkillStateRunning, len(t.Scope) > 0
	s.save(current, &next)
	s.setAwaited(t, true)
}
