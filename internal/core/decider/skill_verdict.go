package decider

import (
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// MaxSkills bounds the ids that one run holds, removed ones too.
const MaxSkills = 20_000

// ErrSkillsForbidden is the cause when a run's definition says allowSkills: false.
var ErrSkillsForbidden = errors.New("its definition does not allow skills")

// AddSkills judges skills in order, and starts none until it has judged all.
//
// It fails with fault.ErrConflict, having changed nothing, if the run is COMPLETED or TERMINATED. The accepted plans
// are stored with the Change, so another command may apply it, and so may Begin before the run's first task.
type AddSkills struct {
	Skills []*Skill
	// If the Sender is a rollout, each failure of the skill is a SkillFailed happening.
	Sender state.Sender
	// Strict makes allowSkills: false a conflict too. Otherwise each skill is INVALID then.
	Strict bool
	// DryRun judges each skill against the run as it stands, and changes nothing.
	DryRun bool

	Answers []model.SkillAnswer
}

func (a *AddSkills) apply(d *Decision) error {
	a.Answers = nil
	if d.closed() {
		return fault.Conflict("cannot add skills to workflow %s: it is %s", d.run.ID, d.run.Status)
	}
	if a.Strict && !d.plan().Def.AllowsSkills() {
		return fault.Conflict("cannot add skills to workflow %s: %w", d.run.ID, ErrSkillsForbidden)
	}
	var ids []string
	for _, skill := range a.Skills {
		if skill.Invalid == "" {
			ids = append(ids, skill.ID)
		}
	}
	held, flow := d.skillsByID(ids), newProgress(d)
	for _, skill := range a.Skills {
		verdict, reason := d.judge(skill, held[skill.ID], flow)
		a.Answers = append(a.Answers, model.SkillAnswer{ID: skill.ID, Version: skill.Version, Verdict: verdict, Reason: clipReason(reason)})
		if verdict.Accepted() && !a.DryRun {
			held[skill.ID] = d.accept(skill, held[skill.ID], a.Sender)
		}
	}
	return nil
}

// judge gives the first verdict that fits. held is nil for a new id.
func (d *Decision) judge(skill *Skill, held *state.Skill, flow *progress) (verdict model.SkillVerdict, reason string) {
	if reason := d.unfit(skill, held); reason != "" {
		return model.SkillInvalid, reason
	}
	switch {
	case held == nil:
	case skill.Version < held.Version:
		return model.SkillStale, fmt.Sprintf("the run has accepted version %d", held.Version)
	case skill.Version == held.Version && skill.digest == held.Digest:
		return model.SkillDuplicate, ""
	case skill.Version == held.Version:
		return model.SkillConflict, "the run has accepted this version with other content"
	case d.isBinding(held, flow):
		return model.SkillAlreadyStarted, fmt.Sprintf("version %d is %s", held.Version, d.stateOf(held))
	case !skill.Remove && d.leavesRunningPass(skill.place(), held):
		return model.SkillAlreadyStarted, "a skill cannot move out of its loop while one of its passes is running"
	}
	switch {
	case skill.Remove:
		return model.SkillRemoved, ""
	case flow.passed(skill.place()):
		return model.SkillTooLate, "the run has passed the place " + skill.place().Name()
	case held != nil && !held.Removed():
		return model.SkillReplaced, ""
	}
	return model.SkillAdded, ""
}

// unfit says why a skill is INVALID in this run, or "".
func (d *Decision) unfit(skill *Skill, held *state.Skill) string {
	switch {
	case skill.Invalid != "":
		return skill.Invalid
	case held == nil && d.run.Skills.Total >= MaxSkills:
		return fmt.Sprintf("the run already holds %d skills, which is the limit", MaxSkills)
	}
	return d.misfit(skill.ID, skill.place(), skill.plan)
}

// misfit says why the run's definition has no room for a skill, or "". A removal has no plan.
func (d *Decision) misfit(id string, place state.SkillAnchor, tasks *plan.Plan) string {
	return misfitIn(d.plan(), id, place, tasks)
}

// WhyInvalid says why the runs of a plan would answer INVALID, or "".
func (s *Skill) WhyInvalid(own *plan.Plan) string { return misfitIn(own, s.ID, s.place(), s.plan) }

func misfitIn(own *plan.Plan, id string, place state.SkillAnchor, tasks *plan.Plan) string {
	name, node := own.Def.Name, own.Node(place.Ref())
	switch {
	case !own.Def.AllowsSkills():
		return "workflow " + name + ": " + ErrSkillsForbidden.Error()
	case own.Node(id) != nil:
		return fmt.Sprintf("the id %q is a reference name of workflow %s", id, name)
	case place.Ref() == "":
	case node == nil:
		return fmt.Sprintf("workflow %s has no task with the reference name %.100q", name, place.Ref())
	case place.After != "" && node.IsFork(), place.Before != "" && node.Before != nil && node.Before.IsFork():
		return "the place " + place.Name() + " is between a fork and its JOIN"
	}
	if tasks != nil {
		for _, inner := range tasks.Nodes {
			if own.Node(inner.Ref) != nil {
				return fmt.Sprintf("one of its tasks would be named %q, which is a reference name of workflow %s", inner.Ref, name)
			}
		}
	}
	return ""
}

// isBinding reports whether a skill has started in a way that no later version may repeat or undo.
func (d *Decision) isBinding(held *state.Skill, flow *progress) bool {
	if now := d.stateOf(held); now != model.SkillStateRunning && now != model.SkillStateCompleted {
		return false
	}
	return d.loopAround(held.Anchor) == nil || flow.passed(held.Anchor)
}

// leavesRunningPass reports whether a skill's records at a new place could be taken for those that are still open.
func (d *Decision) leavesRunningPass(place state.SkillAnchor, held *state.Skill) bool {
	return held.LastAnchor != nil && !d.sameLoop(*held.LastAnchor, place) && !d.ended() &&
		len(d.Select(state.Select{Refs: []string{held.ID}, Open: true, Limit: 1})) > 0
}

func (d *Decision) accept(skill *Skill, held *state.Skill, sender state.Sender) *state.Skill {
	if d.run.Skills.Total == 0 {
		d.run.Skills.LastOwn = 0
		if last := d.lastRecord(); last != nil {
			d.run.Skills.LastOwn = last.N
		}
	}
	next := &state.Skill{
		ID: skill.ID, Version: skill.Version, Anchor: skill.place(), Digest: skill.digest, Sender: sender, Time: d.Now,
		Arrival: d.run.Skills.LastGiven + 1,
	}
	if !skill.Remove {
		next.Plan, next.Order = must(d.world.StorePlan(skill.plan)).Hash, int64(skill.Order)
	}
	if held != nil {
		next.Arrival, next.LastAnchor = held.Arrival, held.LastAnchor
		if d.sameLoop(held.Anchor, next.Anchor) {
			next.Attempt, next.State = held.Attempt, held.State
		}
	}
	if next.Revocable = sender.Rollout != ""; next.Revocable {
		next.Prior = held
	}
	d.give(held, next)
	return next
}
