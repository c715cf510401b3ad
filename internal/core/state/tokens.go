package state

import "github.com/attacca-engine/attacca/model"

// Tokens counts what a run's models have used. The counts only rise, whatever becomes of the attempts.
type Tokens struct {
	// Own are those of its tasks, and Below those that its sub-workflows and agents have reported.
	Own   model.TokenUsage `json:"own,omitzero"`
	Below model.TokenUsage `json:"below,omitzero"`
	// Budget is its definition's maxTokens. It does not count the total that the run had when it last Restarted.
	Budget    int64 `json:"budget,omitzero"`
	Restarted int64 `json:"restarted,omitzero"`
	// OverBudget is the run, this one or an ancestor, whose budget caused its last ending, or 0.
	OverBudget Key `json:"overBudget,omitzero"`
	// Payer is the AGENT attempt that last waited for the run. It counts all but the total that the run had Before.
	Payer  TaskAddress      `json:"payer,omitzero"`
	Before model.TokenUsage `json:"before,omitzero"`
}

// Owed are the tokens that the Payer is to count.
func (t Tokens) Owed() model.TokenUsage {
	all := t.All()
	return model.TokenUsage{
		PromptTokens: all.PromptTokens - t.Before.PromptTokens, CompletionTokens: all.CompletionTokens - t.Before.CompletionTokens, TotalTokens: all.TotalTokens - t.Before.TotalTokens,
	}
}

// All includes the sub-workflows'.
func (t Tokens) All() model.TokenUsage { return t.Own.Plus(t.Below) }

// These tags have a run's own tokens as their Number, and its workflow's name as their Text. No query can name them.
const (
	PromptTokensTag     = "tokens.prompt"
	CompletionTokensTag = "tokens.completion"
)
