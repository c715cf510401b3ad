package decider

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/model"
)

// fewMarks is how many rollouts' marks a run carries before it drops those of the deleted.
const fewMarks = 16

// maxMarkReason, in characters, keeps the header small.
const maxMarkReason = 200

// RollOut gives a rollout's skill or version to a run that is not closed, unless the rollout has had a verdict from that run before.
type RollOut struct {
	Sender state.Sender
	// Skill and Version are both nil to only ask for the Mark.
	Skill   *Skill
	Version *plan.Plan
	// VersionGone stands in for a Version that has been deleted.
	VersionGone bool
	Batch       int64
	DryRun      bool
	// Where is tried on the run and on the tags that this decision wrote, so it is only for a new run.
	Where *query.Expr
	// Exists reports whether a rollout has not been deleted.
	Exists func(rollout string) bool

	Mark state.RolloutMark
}

func (r *RollOut) apply(d *Decision) error {
	r.Mark = d.run.MarkOf(r.Sender.Rollout)
	if r.Mark.InForce() || d.closed() || !r.Where.Holds(searchRow{d}) {
		return nil
	}
	verdict, reason, err := r.give(d)
	if verdict == "" {
		return err
	}
	r.Mark = state.RolloutMark{Rollout: r.Sender.Rollout, Batch: r.Batch, Was: r.Mark.Verdict}
	r.Mark.Verdict, r.Mark.Reason = verdict, clip(reason, maxMarkReason)
	if r.DryRun {
		return nil
	}
	if d.skills.setMark(r.Mark); len(d.run.Rollouts) > fewMarks {
		d.run.Rollouts = slices.DeleteFunc(d.run.Rollouts, func(mark state.RolloutMark) bool { return !r.Exists(mark.Rollout) })
	}
	return nil
}

// give returns no verdict if there is nothing to give.
func (r *RollOut) give(d *Decision) (verdict model.SkillVerdict, reason string, err error) {
	switch {
	case r.Version != nil:
		return (&Upgrade{To: r.Version, DryRun: r.DryRun}).verdict(d)
	case r.VersionGone:
		return model.RolloutIncompatible, "the version is no longer registered", nil
	case r.Skill == nil || d.undoing.Active():
		return "", "", nil
	}
	add := &AddSkills{Skills: []*Skill{r.Skill}, Sender: r.Sender, DryRun: r.DryRun}
	if err := add.apply(d); err != nil {
		return "", "", err
	}
	return add.Answers[0].Verdict, add.Answers[0].Reason, nil
}

func (s *skills) setMark(mark state.RolloutMark) {
	s.d.run.Rollouts = slices.DeleteFunc(slices.Clone(s.d.run.Rollouts), func(other state.RolloutMark) bool { return other.Rollout == mark.Rollout })
	s.d.run.Rollouts = append(s.d.run.Rollouts, mark)
}

// RollBack takes back a rollout's copy of a skill if it has not started.
type RollBack struct{ Rollout, SkillID string }

func (r RollBack) apply(d *Decision) error {
	withdraw := &WithdrawSkill{ID: r.SkillID, Rollout: r.Rollout}
	if err := withdraw.apply(d); err != nil || !withdraw.Withdrawn {
		return err
	}
	mark := d.run.MarkOf(r.Rollout)
	mark.Withdrawn = true
	d.skills.setMark(mark)
	return nil
}

// searchRow is a new run as a search would see it.
type searchRow struct{ d *Decision }

func (s searchRow) tag(field query.Field) state.Tag {
	if at, found := s.d.tags.at[field.Tag()]; found {
		return s.d.tags.list[at].Tag
	}
	return state.Tag{}
}

func (s searchRow) Text(field query.Field) string {
	switch run := &s.d.run; field {
	case query.WorkflowID:
		return run.ID
	case query.WorkflowType:
		return run.Name
	case query.Status:
		return string(run.Status)
	case query.CorrelationID:
		return run.CorrelationID
	case query.ParentWorkflowID:
		return run.ParentID
	case query.Classifier:
		return run.Classifier
	}
	return s.tag(field).Text
}

func (s searchRow) Number(field query.Field) int64 {
	if field == query.StartTime || field == query.UpdateTime {
		return s.d.run.StartTime
	}
	if field == query.Version {
		return int64(s.d.run.Version)
	}
	return s.tag(field).Number
}

// WithdrawSkill takes back a rollout's copy of a skill, as if it had never been given, unless that copy has started.
// A version that the copy replaced counts again. It never fails.
type WithdrawSkill struct {
	ID string
	// Rollout is the Sender.Rollout that the copy was given with.
	Rollout string

	Withdrawn bool
}

func (w *WithdrawSkill) apply(d *Decision) error {
	current := d.skills.get(w.ID)
	left := withoutCopy(current, w.Rollout)
	switch w.Withdrawn = left != current && !d.closed(); {
	case !w.Withdrawn:
	case left == nil || left.Version == current.Version:
		d.skills.save(current, left)
	default:
		prior := *left
		d.skills.trace(&prior, d.Select(state.Select{Refs: []string{prior.ID}}))
		d.skills.give(current, &prior)
	}
	return nil
}

// withoutCopy takes a rollout's copy out of a skill and its priors, where a later rollout may have buried it.
func withoutCopy(skill *state.Skill, rollout string) *state.Skill {
	if skill == nil || !skill.Revocable {
		return skill
	} else if skill.Sender.Rollout == rollout {
		return skill.Prior
	}
	if prior := withoutCopy(skill.Prior, rollout); prior != skill.Prior {
		skill = new(*skill)
		skill.Prior = prior
	}
	return skill
}
