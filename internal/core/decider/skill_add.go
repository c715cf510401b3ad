package decider

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// Skill is a skill that is ready to be given to any number of runs. Engine.PrepareSkills makes it.
type Skill struct {
	*model.Skill
	// Invalid, if set, is why every run answers INVALID.
	Invalid string

	plan   *plan.Plan
	digest string
}

// PrepareSkill freezes and compiles a skill that has passed validate.Skill.
func PrepareSkill(skill *model.Skill, registry plan.Registry, compile func(source []byte) (*plan.Plan, error)) (*Skill, error) {
	prepared := &Skill{Skill: skill, digest: "removal"}
	if skill.Remove {
		return prepared, nil
	}
	content, err := wire.Encode(skill)
	if err != nil {
		return nil, err
	}
	// Senders that keep JSON in hash maps may order one content's keys differently each time.
	sorted := jsontext.Value(content)
	if err := sorted.Format(jsontext.ReorderRawObjects(true), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		return nil, err
	}
	prepared.digest = plan.Hash(sorted)
	source, err := plan.FreezeSkill(skill, registry)
	if err == nil {
		prepared.plan, err = compile(source)
	}
	if errors.Is(err, fault.ErrInvalid) {
		prepared.Invalid, err = err.Error(), nil
	}
	return prepared, err
}

func (s *Skill) anchor() state.SkillAnchor {
	if s.Remove {
		return state.SkillAnchor{}
	}
	return state.SkillAnchor{Before: s.Before, After: s.After}
}

// MaxSkills bounds the ids that one run holds, removed ones too.
const MaxSkills = 20_000

// ErrSkillsForbidden is the cause when a run's definition says allowSkills: false.
var ErrSkillsForbidden = errors.New("its definition does not allow skills")

// AddSkills gives skills their verdicts in order, and starts none until all have one.
//
// It fails with fault.ErrConflict, having changed nothing, if the run is COMPLETED or TERMINATED. The accepted plans
// are stored with the Change, so another command may apply it, and so may Begin before the run's first task.
type AddSkills struct {
	Skills []*Skill
	// If the Sender is a rollout, each failure of the skill is a SkillFailed transition.
	Sender state.Sender
	// Strict makes allowSkills: false a conflict too, and a skill that needs an admin an error. Otherwise such a skill is INVALID.
	Strict bool
	// DryRun tries each skill against the run as it is, and changes nothing.
	DryRun bool

	Answers []model.SkillAnswer
}

func (a *AddSkills) apply(d *Decision) error {
	a.Answers = nil
	if d.closed() {
		return fault.Conflict("cannot add skills to workflow %s: it is %s", d.run.ID, d.run.Status)
	}
	if err := d.refuseIfUndoing("add skills to"); err != nil {
		return err
	}
	if a.Strict && !d.plan().Def.AllowsSkills() {
		return fault.Conflict("cannot add skills to workflow %s: %w", d.run.ID, ErrSkillsForbidden)
	}
	ids := []string{} // nil would select all
	for _, skill := range a.Skills {
		if skill.Invalid == "" {
			ids = append(ids, skill.ID)
		}
	}
	current := map[string]*state.Skill{}
	for _, skill := range d.skills.find(state.RunItemSelect{IDs: ids}) {
		current[skill.ID] = skill
	}
	flow := &progress{d: d, attempts: map[*plan.Node]*state.Task{}, beyond: map[state.SkillAnchor]bool{}}
	for _, skill := range a.Skills {
		verdict, reason := d.skills.verdict(skill, current[skill.ID], flow)
		if verdict.Accepted() {
			if err := d.checkSkill(skill, current[skill.ID]); err != nil && a.Strict {
				return &DirtyError{err}
			} else if err != nil {
				verdict, reason = model.SkillInvalid, err.Error()
			}
		}
		a.Answers = append(a.Answers, model.SkillAnswer{ID: skill.ID, Version: skill.Version, Verdict: verdict, Reason: clipReason(reason)})
		if verdict.Accepted() && !a.DryRun {
			current[skill.ID] = d.skills.accept(skill, current[skill.ID], a.Sender)
		}
	}
	return nil
}

// verdict gives the first verdict that fits. current is nil for a new id.
func (s *skills) verdict(skill *Skill, current *state.Skill, flow *progress) (verdict model.SkillVerdict, reason string) {
	if reason := s.whyInvalid(skill, current); reason != "" {
		return model.SkillInvalid, reason
	}
	switch {
	case current == nil:
	case skill.Version < current.Version:
		return model.SkillStale, fmt.Sprintf("the run has accepted version %d", current.Version)
	case skill.Version == current.Version && skill.digest == current.Digest:
		return model.SkillDuplicate, ""
	case skill.Version == current.Version:
		return model.SkillConflict, "the run has accepted this version with other content"
	case s.isBinding(current, flow):
		return model.SkillAlreadyStarted, fmt.Sprintf("version %d is %s", current.Version, s.stateOf(current))
	case !skill.Remove && s.leavesRunningPass(skill.anchor(), current):
		return model.SkillAlreadyStarted, "a skill cannot move out of its loop while one of its passes is running"
	}
	switch {
	case skill.Remove:
		return model.SkillRemoved, ""
	case flow.passed(skill.anchor()):
		return model.SkillTooLate, "the run has passed the place " + skill.anchor().Name()
	case current != nil && !current.Removed():
		return model.SkillReplaced, ""
	}
	return model.SkillAdded, ""
}

// whyInvalid says why a skill is INVALID in this run, or "".
func (s *skills) whyInvalid(skill *Skill, current *state.Skill) string {
	switch {
	case skill.Invalid != "":
		return skill.Invalid
	case current == nil && s.counts.Total >= MaxSkills:
		return fmt.Sprintf("the run already holds %d skills, which is the limit", MaxSkills)
	}
	return whyInvalidIn(s.d.plan(), skill.ID, skill.anchor(), skill.plan)
}

// WhyInvalid says why the runs of a plan would answer INVALID, or "".
func (s *Skill) WhyInvalid(own *plan.Plan) string { return whyInvalidIn(own, s.ID, s.anchor(), s.plan) }

// whyInvalidIn says why a run's plan has no room for a skill, or "". A removal has no tasks.
func whyInvalidIn(own *plan.Plan, id string, anchor state.SkillAnchor, tasks *plan.Plan) string {
	name, node := own.Def.Name, own.Node(anchor.Ref())
	switch {
	case !own.Def.AllowsSkills():
		return "workflow " + name + ": " + ErrSkillsForbidden.Error()
	case own.Uses(id):
		return fmt.Sprintf("the id %q is a reference name of workflow %s", id, name)
	case anchor.Ref() == "":
	case node == nil:
		return fmt.Sprintf("workflow %s has no task with the reference name %.100q", name, anchor.Ref())
	case anchor.After != "" && node.Is(kind.Fork), anchor.Before != "" && node.Before != nil && node.Before.Is(kind.Fork):
		return "the place " + anchor.Name() + " is between a fork and its JOIN"
	case tasks != nil && tasks.Compensates() && node.InPrunedLoop():
		return "a task with a compensate cannot stand in a loop with keepLastN, as the place " + anchor.Name() + " does"
	}
	if tasks != nil {
		for _, inner := range tasks.Nodes {
			if own.Uses(inner.Ref) {
				return fmt.Sprintf("one of its tasks would be named %q, which is a reference name of workflow %s", inner.Ref, name)
			}
		}
	}
	return ""
}

// isBinding reports whether a skill has started in a way that no later version may repeat or undo.
func (s *skills) isBinding(current *state.Skill, flow *progress) bool {
	if now := s.stateOf(current); now != model.SkillStateRunning && now != model.SkillStateCompleted {
		return false
	}
	return s.loopAround(current.Anchor) == nil || flow.passed(current.Anchor)
}

// leavesRunningPass reports whether a skill's attempts at a new anchor could be taken for those that are still open.
func (s *skills) leavesRunningPass(anchor state.SkillAnchor, current *state.Skill) bool {
	return current.LastAnchor != nil && !s.sameLoop(*current.LastAnchor, anchor) && !s.d.ended() &&
		len(s.d.Select(state.Select{Refs: []string{current.ID}, Open: true, Limit: 1})) > 0
}

func (s *skills) accept(skill *Skill, current *state.Skill, sender state.Sender) *state.Skill {
	s.trackLastOwn()
	next := &state.Skill{
		ID: skill.ID, Version: skill.Version, Anchor: skill.anchor(), Digest: skill.digest, Sender: sender, Time: s.d.Now,
		Arrival: s.counts.LastGiven + 1,
	}
	if !skill.Remove {
		compiled := must(skill.plan.WithKinds(s.d.kinds()))
		next.Plan, next.Order = must(s.d.world.StorePlan(compiled)).Hash, int64(skill.Order)
	}
	if current != nil {
		next.Arrival, next.LastAnchor = current.Arrival, current.LastAnchor
		if s.sameLoop(current.Anchor, next.Anchor) {
			next.Attempt, next.State = current.Attempt, current.State
		}
	}
	if next.Revocable = sender.Rollout != ""; next.Revocable {
		next.Prior = current
	}
	s.give(current, next)
	return next
}
