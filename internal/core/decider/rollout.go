package decider

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
)

// fewMarks is how many rollouts' marks a run carries before it drops those of the deleted.
const fewMarks = 16

// maxMarkReason, in characters, keeps the header small.
const maxMarkReason = 200

// RollOut gives a rollout's skill to a run that is not closed, unless the rollout has judged that run before.
type RollOut struct {
	Sender state.Sender
	// Skill is nil to only ask for the Mark.
	Skill  *Skill
	Batch  int64
	DryRun bool
	// Where is tried on the run and on the tags that this decision wrote, so it is only for a new run.
	Where *query.Expr
	// Exists reports whether a rollout has not been deleted.
	Exists func(rollout string) bool

	Mark state.RolloutMark
}

func (r *RollOut) apply(d *Decision) error {
	r.Mark = d.run.MarkOf(r.Sender.Rollout)
	if r.Mark.InForce() || r.Skill == nil || d.closed() || !r.Where.Holds(searchRow{d}) {
		return nil
	}
	add := &AddSkills{Skills: []*Skill{r.Skill}, Sender: r.Sender, DryRun: r.DryRun}
	if err := add.apply(d); err != nil {
		return err
	}
	r.Mark = state.RolloutMark{Rollout: r.Sender.Rollout, Batch: r.Batch, Was: r.Mark.Verdict}
	r.Mark.Verdict, r.Mark.Reason = add.Answers[0].Verdict, clip(add.Answers[0].Reason, maxMarkReason)
	if r.DryRun {
		return nil
	}
	if d.setMark(r.Mark); len(d.run.Rollouts) > fewMarks {
		d.run.Rollouts = slices.DeleteFunc(d.run.Rollouts, func(mark state.RolloutMark) bool { return !r.Exists(mark.Rollout) })
	}
	return nil
}

func (d *Decision) setMark(mark state.RolloutMark) {
	d.run.Rollouts = slices.DeleteFunc(slices.Clone(d.run.Rollouts), func(other state.RolloutMark) bool { return other.Rollout == mark.Rollout })
	d.run.Rollouts = append(d.run.Rollouts, mark)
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
	d.setMark(mark)
	return nil
}

// searchRow is a new run as a search would see it.
type searchRow struct{ d *Decision }

func (s searchRow) tag(field query.Field) state.Tag {
	if at, found := s.d.tagAt[field.Tag()]; found {
		return s.d.change.Tags[at].Tag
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
	return s.tag(field).Number
}
