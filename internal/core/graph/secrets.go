package graph

import (
	"cmp"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// Grants lists the secrets that a run may reveal to a task: those that definitions, or its skill, name.
func Grants(source Source, run *state.Run, t *state.Task) []string {
	node, own := NodeOf(source, t), source.Plan(run.Plan)
	granted := slices.Concat(SkillSecrets(source, t), expr.SecretNames(jsonv.Raw(node.Def.InputTemplate)))
	if own.IsAgent && !slices.Contains(hasHeaders, node.Kind) {
		return granted
	}
	return slices.Concat(run.Secrets, VersionSecrets(source, run, t), granted)
}

// hasHeaders lists the only tasks to which an agent reveals its secrets. The others' inputs hold what a user or a model wrote.
var hasHeaders = []string{model.TypeHTTP, model.TypeListMCPTools, model.TypeCallMCPTool}

// PromptGrants narrows the grants of a task that a model or a vector store may repeat, and returns nil for any other.
// Its texts are a user's or a document's, so each input gets only the secrets that the definition writes into that input.
func PromptGrants(node *plan.Node, grants []string) func(input string) []string {
	if node.Class != kind.Outgoing || !node.Is(kind.AI) || slices.Contains(hasHeaders, node.Kind) {
		return nil
	}
	granted := expr.Granted(grants)
	return func(input string) []string {
		if slices.Contains(namesDestination, input) {
			return grants
		}
		written, _ := jsonv.Member(jsonv.Raw(node.Task.InputParameters), input)
		template, _ := jsonv.Member(jsonv.Raw(node.Def.InputTemplate), input)
		return slices.DeleteFunc(expr.SecretNames([]any{written, template}), func(name string) bool { return !granted(name) })
	}
}

// namesDestination lists the inputs of such a task that are no part of what it says.
var namesDestination = []string{"baseUrl", "llmProvider", "model", "embeddingModelProvider", "embeddingModel", "vectorDB"}

// VersionSecrets lists the secrets of the version that made an attempt or its dynamic fork, since the data in its input was
// disarmed for no later one. An undoing attempt has those of the present version and of what it undoes.
func VersionSecrets(source Source, run *state.Run, t *state.Task) []string {
	present, origin := source.Plan(run.Plan).Secrets, t
	if run.Upgrades.Count == 0 {
		return present
	}
	for origin != nil && cmp.Or(origin.Undoes, origin.Fork) != 0 {
		origin = cmp.Or(source.Select(state.Select{Numbers: []int{cmp.Or(origin.Undoes, origin.Fork)}})...)
	}
	switch {
	case origin == nil || !origin.IsOwn():
		return present
	case t.Undoes != 0:
		return slices.Concat(present, source.Plan(origin.Plan).Secrets)
	}
	return source.Plan(origin.Plan).Secrets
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
