package decider

import "github.com/attacca-engine/attacca/internal/core/state"

// WithdrawSkill takes back a rollout's copy of a skill, as if it had never been given, unless that copy has started.
// A version that the copy replaced counts again. It never fails.
type WithdrawSkill struct {
	ID string
	// Rollout is the Sender.Rollout that the copy was given with.
	Rollout string

	Withdrawn bool
}

func (w *WithdrawSkill) apply(d *Decision) error {
	held := d.skill(w.ID)
	left := withoutCopy(held, w.Rollout)
	switch w.Withdrawn = left != held && !d.closed(); {
	case !w.Withdrawn:
	case left == nil || left.Version == held.Version:
		d.saveSkill(held, left)
	default:
		prior := *left
		d.traceSkill(&prior, d.Select(state.Select{Refs: []string{prior.ID}}))
		d.give(held, &prior)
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
