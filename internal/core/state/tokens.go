package state

import "github.com/attacca-engine/attacca/model"

// Tokens counts what a run's models have used. The counts only rise, whatever becomes of the attempts.
type Tokens struct {
	// Own are those of its tasks, and Below those that its sub-workflows have reported.
	Own   model.TokenUsage `json:"own,omitzero"`
	Below model.TokenUsage `json:"below,omitzero"`
	// Budget is its definition's maxTokens. It does not count the total that the run had when it last Restarted.
	Budget    int64 `json:"budget,omitzero"`
	Restarted int64 `json:"restarted,omitzero"`
	// OverBudget is the run, this one or an ancestor, whose budget caused its last ending, or 0.
	OverBudget Key `json:"overBudget,omitzero"`
}

// All includes the sub-workflows'.
func (t Tokens) All() model.TokenUsage { return t.Own.Plus(t.Below) }

// These tags have a run's own tokens as their Number, and its workflow's name as their Text. No query can name them.
const (
	PromptTokensTag     = "tokens.prompt"
	CompletionTokensTag = "tokens.completion"
)
