package state

import (
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/model"
)

// RolloutMark says that a rollout has had a run's verdict, which it asks for once.
type RolloutMark struct {
	Rollout string             `json:"rollout"`
	Verdict model.SkillVerdict `json:"verdict"`
	// Reason is why the skill was not accepted.
	Reason string `json:"reason,omitzero"`
	// Batch is the batch of the rollout's job that counts the verdict, or 0 if the run met the rollout at its start.
	Batch int64 `json:"batch,omitzero"`
	// Withdrawn is true once a halt has taken the skill back, so that the run may be asked again.
	Withdrawn bool `json:"withdrawn,omitzero"`
	// Was is the verdict from before such a withdrawal, whose anchor in the counts this one takes.
	Was model.SkillVerdict `json:"was,omitzero"`
}

// MarkOf returns a rollout's mark on the run, or the zero mark.
func (r *Run) MarkOf(rollout string) RolloutMark {
	return slice.Find(r.Rollouts, func(mark RolloutMark) bool { return mark.Rollout == rollout })
}

// InForce reports whether the mark holds a verdict that has not been taken back.
func (m RolloutMark) InForce() bool { return m.Verdict != "" && !m.Withdrawn }
