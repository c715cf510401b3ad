package graph

import (
	"cmp"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// Grants lists the secrets that a run may reveal to a task: those that definitions, or its skill, name.
// An expression that arrives as data, in a run's input or a worker's output, stays text.
func Grants(source Source, run *state.Run, t *state.Task) []string {
	template := jsonv.Raw(NodeOf(source, t).Def.InputTemplate)
	return slices.Concat(run.Secrets, source.Plan(run.Plan).Secrets, SkillSecrets(source, t), expr.SecretNames(template))
}

// SkillSecrets lists the secrets that the skill around an attempt names, if it is in one.
func SkillSecrets(source Source, t *state.Task) []string {
	if t.InSkill == 0 {
		return nil
	}
	if t.Undoes != 0 && source.Plan(t.Plan).IsSkill { // that may be an earlier version's
		return source.Plan(t.Plan).Secrets
	}
	if skill := cmp.Or(source.Select(state.Select{Numbers: []int{t.InSkill}})...); skill != nil {
		return source.Plan(skill.Plan).Secrets
	}
	return nil
}
