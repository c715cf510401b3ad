package render

import (
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// skillOutput is the output of a skill's last task, unless a client has given the record one.
func (a *Assembler) skillOutput(skill *state.Task, node *plan.Node) *assembled {
	return &assembled{build: func() *jsonv.Object {
		if !skill.Output.Empty() {
			return a.stored(skill.Output)
		}
		result, _ := a.unitResult(node.Units[0], skill.Scope)
		object, _ := jsonv.AsObject(result)
		return object.Clone()
	}}
}

// SkillSecrets lists the secrets that the skill around a record names, if it is in one.
func SkillSecrets(source Source, t *state.Task) []string {
	if t.InSkill == 0 {
		return nil
	}
	if skill := first(source.Select(state.Select{Numbers: []int{t.InSkill}})); skill != nil {
		return source.Plan(skill.Plan).Secrets
	}
	return nil
}
