package decider

import (
	"cmp"
	"hash/fnv"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/model"
)

// skills are tasks that are added to a run under way. Each waits in the list of its anchor, the point before or after
// a task where it runs, and starts as a SKILL attempt with a plan of its own. The rest of the decider calls on them only here:
//
//   - The flow: startAt as it comes to an anchor, goPast when a skill has ended, readyBeside and startBeside for those without one.
//   - A new attempt: inheritKey and created. A failure: failAt and failed. The decision's end: finish.
//   - What waits for skills: runAfter for joins; awaitedInUnit and mayStandIn for failure boundaries.
//   - What a skill keeps private: planOf, secrets and lastOwn.
//   - Reopening: outdated, renew and recount. The commands are in skill_add.go and rollout.go.
type skills struct {
	d *Decision
	// counts is in the run's header.
	counts *state.SkillCounts
}

// find reads some of the run's skills. What it returns may be changed.
func (s *skills) find(selection state.RunItemSelect) (skills []*state.Skill) {
	if s.counts.Total == 0 {
		return nil
	}
	selection.Kind = state.SkillItems
	return slice.Map(s.d.items.find(selection), func(item state.RunItem) *state.Skill { return must(state.SkillIn(item)) })
}

func (s *skills) get(id string) *state.Skill {
	return cmp.Or(s.find(state.RunItemSelect{IDs: []string{id}})...)
}

// give puts a version in place of the current one, if any.
func (s *skills) give(current, next *state.Skill) {
	s.counts.LastGiven++
	next.Given = s.counts.LastGiven
	if s.loopAround(next.Anchor) != nil {
		s.counts.LastLooped = next.Given
	}
	s.d.run.UpdateTime = s.d.Now
	s.requeue(next)
	s.save(current, next)
}

// requeue works out a skill's state, and whether it may yet start. A restart may have changed the definition under it.
func (s *skills) requeue(skill *state.Skill) {
	skill.State = s.stateOf(skill)
	skill.Queued = !skill.Removed() && (!skill.Started || s.loopAround(skill.Anchor) != nil) &&
		whyInvalidIn(s.d.plan(), skill.ID, skill.Anchor, s.d.Plan(skill.Plan)) == ""
}

// save replaces a skill, its tag and its part in the header's counts. Either side may be nil.
func (s *skills) save(old, next *state.Skill) {
	count := func(skill *state.Skill, by int) {
		if skill == nil {
			return
		}
		s.counts.Total += by
		if skill.State == model.SkillStatePending {
			s.counts.Pending += by
		}
		if skill.Queued && skill.Anchor.Ref() == "" {
			s.counts.Beside += by
		}
	}
	count(old, -1)
	count(next, 1)
	if next == nil {
		s.d.items.drop(state.SkillItems, old.ID)
		s.d.tags.drop(query.SkillPrefix + old.ID)
		return
	}
	if next.Queued && next.Anchor.Ref() != "" {
		s.counts.Anchors |= anchorBit(next.Anchor)
	}
	s.d.items.put(must(next.Item()))
	if old == nil || old.State != next.State || old.Version != next.Version {
		s.tag(next)
	}
}

func (s *skills) tag(skill *state.Skill) {
	shown := skill.State
	if s.counts.Closed {
		shown = skill.Shown(model.WorkflowCompleted)
	}
	s.d.tags.put(state.Tag{Name: query.SkillPrefix + skill.ID, Text: string(shown), Number: int64(skill.Version)})
}

func anchorBit(anchor state.SkillAnchor) uint64 {
	hash := fnv.New32a()
	hash.Write([]byte(anchor.Name()))
	return 1 << (hash.Sum32() % 64)
}

// mayStandAt is false for most anchors that have never had one, so that the flow passes them without a read.
func (s *skills) mayStandAt(anchor state.SkillAnchor) bool {
	return s.counts.Anchors != 0 && s.counts.Anchors&anchorBit(anchor) != 0
}

// loopAround returns the innermost loop that holds an anchor, or nil.
func (s *skills) loopAround(anchor state.SkillAnchor) *plan.Node {
	if node := s.d.plan().Node(anchor.Ref()); anchor.Ref() != "" && node != nil && len(node.Loops) > 0 {
		return node.Loops[len(node.Loops)-1]
	}
	return nil
}

func (s *skills) sameLoop(a, b state.SkillAnchor) bool {
	return s.loopAround(a) != nil && s.loopAround(a) == s.loopAround(b)
}

// stateOf says how a skill stands at this point of the decision.
func (s *skills) stateOf(skill *state.Skill) model.SkillStatus {
	if skill.Removed() {
		return model.SkillStateRemoved
	} else if skill.Attempt == 0 {
		return model.SkillStatePending
	}
	switch t := s.d.attempts.find(skill.Attempt); {
	case t == nil: // keepLastN has deleted it
		return skill.State
	case t.Status == model.TaskCompleted:
		return model.SkillStateCompleted
	case t.Open() && !s.d.ended():
		return model.SkillStateRunning
	case s.d.closed() && s.closedBy(t):
		return model.SkillStateCompleted
	}
	return model.SkillStateFailed
}

// closedBy reports whether a TERMINATE in a skill gave the run its status. That skill's attempt is cancelled, but its job is done.
func (s *skills) closedBy(skill *state.Task) bool {
	t := s.d.attempts.find(s.d.run.Terminator)
	return t != nil && t.InSkill == skill.N && text(s.d.Open(t.Input), "terminationStatus") == string(s.d.run.Status)
}

// finish brings the skills' states and tags up to date with what the decision did to their attempts and to the run.
func (s *skills) finish() {
	if s.counts.Total == 0 {
		return
	}
	var ids []string
	for _, write := range s.d.attempts.writes {
		if t := write.After; t != nil && t.IsSkill() && !t.Open() {
			ids = append(ids, t.PlanRef())
		}
	}
	closing := s.counts.Closed != s.d.closed()
	s.counts.Closed = s.d.closed()
	var skills []*state.Skill
	if closing && s.counts.Pending > 0 {
		skills = s.find(state.RunItemSelect{})
	} else if ids != nil {
		skills = s.find(state.RunItemSelect{IDs: ids})
	}
	for _, skill := range skills {
		next := *skill
		if next.State = s.stateOf(skill); next.State != skill.State {
			s.save(skill, &next)
		} else if closing && skill.State == model.SkillStatePending {
			s.tag(skill)
		}
	}
}

// planOf returns the plan that has an attempt's ref, its skill's or the run's, and how many passes lie outside that plan.
func (s *skills) planOf(t *state.Task) (p *plan.Plan, outside int) {
	if t.InSkill == 0 {
		return s.d.plan(), 0
	}
	skill := s.d.attempts.get(t.InSkill)
	return s.d.Plan(skill.Plan), len(skill.Scope)
}

// tracksLastOwn reports whether the header notes the lastOwn, because the run's newest attempt may be another.
func (s *skills) tracksLastOwn() bool { return s.counts.Total > 0 || s.d.run.Undo.Round > 0 }

// trackLastOwn is called just before tracksLastOwn may become true.
func (s *skills) trackLastOwn() {
	if !s.tracksLastOwn() {
		s.counts.LastOwn = model.Value(s.lastOwn()).N
	}
}

// lastOwn returns the run's last attempt that belongs to no skill and undoes nothing, or nil.
func (s *skills) lastOwn() *state.Task {
	if s.tracksLastOwn() {
		return s.d.attempts.find(s.counts.LastOwn)
	}
	last := graph.BySeq(s.d.Select(state.Select{Newest: true, Limit: len(s.d.run.Skipped) + 1}))
	if len(last) == 0 {
		return nil
	}
	return last[len(last)-1]
}
