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

// skillOperator is a keeper with one unit: the skill's tasks, in a plan of their own.
type skillOperator struct{ ordinary }

func (skillOperator) open(d *Decision, t *state.Task, _ *plan.Node) {
	t.Members = string(state.MemberUnstarted)
	d.running(t)
	d.owe(t)
}

func (skillOperator) act(d *Decision, t *state.Task, node *plan.Node) {
	switch t.Members[0] {
	case state.MemberUnstarted:
		t.Members = string(state.MemberRunning)
		d.start(node.Branches[0], position{scope: t.Scope, keeper: t.N, member: 1, skill: t.N})
	case state.MemberSucceeded:
		d.succeed(t, nil)
	case state.MemberFailed:
		d.fail(t, model.TaskFailed, "Skill "+t.Name()+" failed"+d.firstFailure(t))
	}
}

// failSkillAt fails the skill in which the flow cannot go on from t, since that skill may be optional. It is false if there is none.
func (d *Decision) failSkillAt(t *state.Task, reason string) bool {
	switch {
	case t != nil && t.IsSkill() && t.Open():
	case t != nil && t.InSkill != 0:
		t.Pending = true // or haltWithin would not find it
		t = d.edit(d.record(t.InSkill))
		d.haltWithin(t, 0, "")
	default:
		return false
	}
	if t.Open() {
		d.fail(t, model.TaskFailed, reason)
	}
	return true
}

// skillFailed tells the rollout that sent a SKILL record's skill, if one did.
func (d *Decision) skillFailed(t *state.Task) {
	if t.Skill.Rollout != "" {
		d.happen(SkillFailed, t)
	}
}

// serveSkills stages the next skill at the place before or after a task. last is the one that has just ended there, or nil.
// If held is false, the flow goes on. If it is true without a record, another strand of a reopened run waits there.
func (d *Decision) serveSkills(node *plan.Node, after bool, at position, last *state.Task) (t *state.Task, held bool) {
	place := placeBy(node, after)
	if at.fork != 0 || at.skill != 0 || !d.mayHaveSkills(place) {
		return nil, false
	}
	if d.run.Generation > 0 && slices.ContainsFunc(d.gate(place, at.scope), func(t *state.Task) bool { return last == nil || t.N != last.N }) {
		return nil, true
	}
	var skill *state.Skill
	var turn state.SkillCursor
	if len(at.scope) > 0 {
		skill, turn = d.nextInPass(place, at.scope, last)
	} else if first := d.skills(state.RunItemSelect{List: place.Name(), Limit: 1}); len(first) > 0 {
		skill = first[0]
	}
	if skill == nil {
		return nil, false
	}
	return d.stageSkill(skill, at, turn), true
}

// nextInPass returns the first skill of a place in a loop that has not run in a pass, or nil. Such skills never leave their line.
func (d *Decision) nextInPass(place state.SkillAnchor, scope state.Scope, last *state.Task) (*state.Skill, state.SkillCursor) {
	hasRun := func(skill *state.Skill) bool {
		t := graph.NewestIn(d, skill.ID, scope)
		return t != nil && t.IsSkill() && slices.Equal(t.Scope, scope)
	}
	var turn state.SkillCursor
	if last != nil {
		turn = last.Skill.Cursor
	}
	if turn.Arrival != 0 && turn.Seen < d.run.Skills.LastLooped {
		for _, skill := range d.skills(state.RunItemSelect{List: place.Name()}) {
			overtaken := cmp.Or(cmp.Compare(skill.Order, turn.Order), cmp.Compare(skill.Arrival, turn.Arrival)) <= 0
			if overtaken && skill.Given > turn.Seen && !hasRun(skill) {
				return skill, turn
			}
		}
	}
	for turn.Seen = d.run.Skills.LastLooped; ; {
		next := d.skills(state.RunItemSelect{List: place.Name(), AfterOrder: turn.Order, AfterSeq: turn.Arrival, Limit: 1})
		if len(next) == 0 {
			return nil, turn
		}
		if turn.Order, turn.Arrival = next[0].Order, next[0].Arrival; !hasRun(next[0]) {
			return next[0], turn
		}
	}
}

// startBeside starts some of the skills that have no place.
func (d *Decision) startBeside() {
	for _, skill := range d.skills(state.RunItemSelect{List: state.SkillAnchor{}.Name(), Limit: d.chunk()}) {
		d.stageSkill(skill, position{}, state.SkillCursor{})
	}
}

func (d *Decision) stageSkill(skill *state.Skill, at position, turn state.SkillCursor) *state.Task {
	t := d.stage(skill.ID, at)
	t.Skill.Cursor = turn
	d.describeSkill(t, skill)
	d.open(t, d.node(t), 0)
	return t
}

// describeSkill makes a SKILL record that of one version.
func (d *Decision) describeSkill(t *state.Task, skill *state.Skill) {
	t.Plan, t.Skill.Version, t.Skill.Anchor, t.Skill.Rollout = skill.Plan, skill.Version, skill.Anchor, skill.Sender.Rollout
	input := jsonv.NewObject("version", number(skill.Version), "order", jsonv.Int(skill.Order))
	if place := skill.Anchor; place.Before != "" {
		input.Set("before", place.Before)
	} else if place.After != "" {
		input.Set("after", place.After)
	}
	t.Input = state.Payload{Data: jsonv.Encode(input)}
}

// noteForSkills is called for each new record of a run that has skills, once its step has succeeded.
func (d *Decision) noteForSkills(t *state.Task) {
	if !t.OfSkill() {
		d.run.Skills.LastOwn = t.N
	}
	if !t.IsSkill() {
		return
	}
	held := d.skill(t.Ref)
	if held.LastAnchor != nil && !d.sameLoop(*held.LastAnchor, held.Anchor) {
		d.retireSkill(held.ID, t.N)
	}
	next := *held
	next.Attempt, next.Started, next.LastAnchor, next.Revocable, next.Prior = t.N, true, &held.Anchor, false, nil
	next.State, next.Queued = model.SkillStateRunning, len(t.Scope) > 0
	d.saveSkill(held, &next)
	d.setGate(t, true)
}

// goPast stages what follows a record that has ended.
func (d *Decision) goPast(t *state.Task) {
	place := t.Skill.Anchor
	switch {
	case t.Branched || t.Forked():
	case !t.IsSkill():
		d.flow(d.place(t), true, positionOf(t), nil)
	case place.Ref() != "":
		d.flow(d.plan().Node(place.Ref()), place.After != "", positionOf(t), t)
		d.setGate(t, false)
	}
}

// skillSecrets are the names that the skill around a record asks for.
func (d *Decision) skillSecrets(n int) []string {
	if t := d.find(n); t != nil {
		return graph.SkillSecrets(d, t)
	}
	return nil
}
