package decider

import (
	"hash/fnv"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/model"
)

// skills reads some of the run's skills. What it returns may be changed.
func (d *Decision) skills(s state.RunItemSelect) (skills []*state.Skill) {
	if s.Kind = state.SkillItems; d.run.Skills.Total == 0 {
		return nil
	}
	for _, item := range d.Items(s) {
		skills = append(skills, must(state.SkillIn(item)))
	}
	return skills
}

func (d *Decision) skillsByID(ids []string) map[string]*state.Skill {
	byID := map[string]*state.Skill{}
	if len(ids) > 0 {
		for _, skill := range d.skills(state.RunItemSelect{IDs: ids}) {
			byID[skill.ID] = skill
		}
	}
	return byID
}

func (d *Decision) skill(id string) *state.Skill { return d.skillsByID([]string{id})[id] }

// give puts a version in the place of the one that was held, if any.
func (d *Decision) give(held, next *state.Skill) {
	counts := &d.run.Skills
	counts.LastGiven++
	next.Given = counts.LastGiven
	if d.loopAround(next.Anchor) != nil {
		counts.LastLooped = next.Given
	}
	d.run.UpdateTime = d.Now
	d.requeueSkill(next)
	d.saveSkill(held, next)
}

// requeueSkill works out a skill's state, and whether it may yet start. A restart may have changed the definition under it.
func (d *Decision) requeueSkill(skill *state.Skill) {
	skill.State = d.stateOf(skill)
	skill.Queued = !skill.Removed() && (!skill.Started || d.loopAround(skill.Anchor) != nil) &&
		d.misfit(skill.ID, skill.Anchor, d.Plan(skill.Plan)) == ""
}

// saveSkill replaces a skill, its tag and its part in the header's counts. Either side may be nil.
func (d *Decision) saveSkill(old, next *state.Skill) {
	counts := &d.run.Skills
	count := func(skill *state.Skill, by int) {
		if skill == nil {
			return
		}
		counts.Total += by
		if skill.State == model.SkillStatePending {
			counts.Pending += by
		}
		if skill.Queued && skill.Anchor.Ref() == "" {
			counts.Beside += by
		}
	}
	count(old, -1)
	count(next, 1)
	if next == nil {
		d.dropItem(state.SkillItems, old.ID)
		d.dropTag(query.SkillPrefix + old.ID)
		return
	}
	if next.Queued && next.Anchor.Ref() != "" {
		counts.Anchors |= placeBit(next.Anchor)
	}
	d.putItem(must(next.Item()))
	if old == nil || old.State != next.State || old.Version != next.Version {
		d.tagSkill(next)
	}
}

func (d *Decision) tagSkill(skill *state.Skill) {
	shown := skill.State
	if d.run.Skills.Closed {
		shown = skill.Shown(model.WorkflowCompleted)
	}
	d.putTag(state.Tag{Name: query.SkillPrefix + skill.ID, Text: string(shown), Number: int64(skill.Version)})
}

func placeBit(place state.SkillAnchor) uint64 {
	hash := fnv.New32a()
	hash.Write([]byte(place.Name()))
	return 1 << (hash.Sum32() % 64)
}

// mayHaveSkills is false for most places that have never had one, so that the flow passes them without a read.
func (d *Decision) mayHaveSkills(place state.SkillAnchor) bool {
	return d.run.Skills.Anchors != 0 && d.run.Skills.Anchors&placeBit(place) != 0
}

// loopAround returns the innermost loop that holds a place, or nil.
func (d *Decision) loopAround(place state.SkillAnchor) *plan.Node {
	if node := d.plan().Node(place.Ref()); place.Ref() != "" && node != nil && len(node.Loops) > 0 {
		return node.Loops[len(node.Loops)-1]
	}
	return nil
}

func (d *Decision) sameLoop(a, b state.SkillAnchor) bool {
	return d.loopAround(a) != nil && d.loopAround(a) == d.loopAround(b)
}

// stateOf says how a skill stands at this point of the decision.
func (d *Decision) stateOf(skill *state.Skill) model.SkillStatus {
	if skill.Removed() {
		return model.SkillStateRemoved
	} else if skill.Attempt == 0 {
		return model.SkillStatePending
	}
	switch t := d.find(skill.Attempt); {
	case t == nil: // keepLastN has deleted it
		return skill.State
	case t.Status == model.TaskCompleted:
		return model.SkillStateCompleted
	case t.Open() && !d.ended():
		return model.SkillStateRunning
	case d.closed() && d.closedBy(t):
		return model.SkillStateCompleted
	}
	return model.SkillStateFailed
}

// closedBy reports whether a TERMINATE in a skill gave the run its status. That skill's record is cancelled, but its job is done.
func (d *Decision) closedBy(skill *state.Task) bool {
	t := d.find(d.run.Terminator)
	return t != nil && t.InSkill == skill.N && text(d.Open(t.Input), "terminationStatus") == string(d.run.Status)
}

// finishSkills brings the skills' states and tags up to date with what the decision did to their records and to the run.
func (d *Decision) finishSkills() {
	counts := &d.run.Skills
	if counts.Total == 0 {
		return
	}
	var ids []string
	for _, write := range d.writes {
		if t := write.After; t != nil && t.IsSkill() && !t.Open() {
			ids = append(ids, t.PlanRef())
		}
	}
	closing := counts.Closed != d.closed()
	counts.Closed = d.closed()
	var skills []*state.Skill
	if closing && counts.Pending > 0 {
		skills = d.skills(state.RunItemSelect{})
	} else if ids != nil {
		skills = d.skills(state.RunItemSelect{IDs: ids})
	}
	for _, skill := range skills {
		next := *skill
		if next.State = d.stateOf(skill); next.State != skill.State {
			d.saveSkill(skill, &next)
		} else if closing && skill.State == model.SkillStatePending {
			d.tagSkill(skill)
		}
	}
}
