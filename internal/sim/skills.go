package sim

import (
	"context"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/model"
)

var (
	skillIDs = []string{"s1", "s2", "s3", "s4"}
	rollouts = []string{"early", "late"}
)

// skillSenders is how many a seed has. Some have none, so that the other features keep their share.
func skillSenders(p profile) int { return p.steps % 3 }

// sendSkills is the client that adds, replaces and removes skills, and as a rollout takes them back.
func (w *world) sendSkills() {
	w.sleep(w.between(50, 900))
	candidates := slices.DeleteFunc(slices.Clone(w.oracle.runs), func(r *run) bool {
		return r.erased || r.Status == model.WorkflowCompleted || !r.open() && len(r.skills.byID) == 0
	})
	if w.chance(0.5) { // it races the flow
		w.wait(context.Background(), w.runChanged, w.now+300)
		candidates = w.oracle.lastChanged
	}
	if len(candidates) == 0 || w.recovering {
		return
	}
	r := oneOf(w.random, candidates...)
	if r.Name == jobNames[0] { // a skill may await it, and it would then wait for itself
		return
	}
	if r.Name == importedWorkflow { // it would send a skill's newer task types to workers
		return
	}
	if w.chance(0.1) {
		w.withdrawSkill(r)
		return
	}
	var list []model.Raw
	for range w.between(1, 4) {
		list = append(list, encode(w.newSkill(r)))
	}
	w.giveSkills(r, list)
	if !r.open() && !r.erased && w.chance(0.5) {
		w.operator.send(r, oneOf(w.random, retry, retry, rerun))
	}
}

// newSkill mostly keeps to anchors that have a skill already, so that skills meet and versions follow each other.
func (w *world) newSkill(r *run) object {
	id := oneOf(w.random, skillIDs...)
	for _, other := range skillIDs {
		if stored := r.skills.byID[other]; stored != nil && stored.State == model.SkillStateFailed && w.chance(0.5) {
			id = other
		}
	}
	skill, stored := object{"id": id, "version": 1}, r.skills.byID[id]
	if stored != nil {
		skill["version"] = stored.Version + oneOf(w.random, 1, 1, 1, 1, 0, -1)
	}
	if w.chance(0.1) {
		skill["remove"] = true
		return skill
	}
	nodes := w.oracle.plans[r.Plan].Nodes
	switch other := r.skills.byID[oneOf(w.random, id, id, oneOf(w.random, skillIDs...))]; {
	case other != nil && !other.Removed() && w.chance(0.7):
		skill["before"], skill["after"] = other.Anchor.Before, other.Anchor.After
	case w.chance(0.85):
		skill[oneOf(w.random, "before", "after")] = oneOf(w.random, nodes...).Ref
	}
	below := max(slices.IndexFunc(w.library.workflows, func(s *workflow) bool { return s.name == r.Name }), 0)
	a := &generator{library: w.library, below: w.library.workflows[:min(below, 1)], budget: oneOf(w.random, 1, 1, 4)}
	skill["tasks"], skill["order"], skill["optional"] = a.list(maxNesting-2, 1, 2), w.between(-1, 1), w.chance(0.3)
	return skill
}

func (w *world) giveSkills(r *run, list []model.Raw) {
	command := &decider.AddSkills{Sender: state.Sender{Name: "client", Rollout: oneOf(w.random, "", "", rollouts[0], rollouts[1])}}
	withdrawals := r.skills.withdrawals
	err := w.call(fmt.Sprintf("give %s the skills %s", r.label, list), func(ctx context.Context, e *engine.Engine) (err error) {
		if command.Skills, err = e.Plans.PrepareSkills(ctx, list...); err != nil {
			return err
		}
		return e.ApplyWithEntries(ctx, r.ID, 0, command, nil)
	})
	if err != nil || r.erased {
		return
	}
	for i, answer := range command.Answers {
		w.logf("%s answers %+v", r.label, answer)
		w.tally["skill "+string(answer.Verdict)]++
		skill, stored := command.Skills[i], r.skills.byID[answer.ID]
		switch {
		case skill.Invalid != "" && skill.Version > 0:
			w.fail("generated definitions are valid", "%s", skill.Invalid)
		case answer.Verdict.Accepted() && withdrawals == r.skills.withdrawals && (stored == nil || stored.Version < answer.Version):
			w.fail(acknowledged, "%s does not hold version %d of skill %s", r.label, answer.Version, answer.ID)
		case answer.Verdict == model.SkillTooLate && r.Generation == 0:
			r.skills.passed = append(r.skills.passed, passage{state.SkillAnchor{Before: skill.Before, After: skill.After}, r.LastTask})
		}
	}
}

func (w *world) withdrawSkill(r *run) {
	command := &decider.WithdrawSkill{ID: oneOf(w.random, skillIDs...), Rollout: oneOf(w.random, rollouts...)}
	_ = w.call("withdraw "+command.ID+" from "+r.label, func(ctx context.Context, e *engine.Engine) error {
		return e.ApplyWithEntries(ctx, r.ID, 0, command, nil)
	})
}
