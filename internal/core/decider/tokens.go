package decider

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// maxCallTokens keeps a provider's nonsense from overflowing the sums.
const maxCallTokens = 1 << 32

// countCall counts a call's tokens once, though its outcome may be brought twice. It returns the attempt, or nil if that is gone.
func (d *Decision) countCall(c *Called) *state.Task {
	t := d.attempts.find(c.Claim.N)
	if t == nil || c.Tokens == (model.TokenUsage{}) || d.run.Removal != state.Present || slices.Contains(t.Counted, c.Claim.Version) {
		return t
	}
	const remembered = 4
	t = d.attempts.edit(t)
	t.Counted = append(slices.Clip(t.Counted[max(len(t.Counted)+1-remembered, 0):]), c.Claim.Version)
	d.spendTokens(c.Tokens)
	return t
}

// spendTokens counts a call's tokens, and tells the parent, whose budget covers them too.
func (d *Decision) spendTokens(used model.TokenUsage) {
	prompt := min(max(used.PromptTokens, 0), maxCallTokens)
	completion := min(max(used.CompletionTokens, used.TotalTokens-prompt, 0), maxCallTokens)
	if prompt+completion == 0 {
		return
	}
	own := d.run.Tokens.Own.Plus(model.TokenUsage{PromptTokens: prompt, CompletionTokens: completion, TotalTokens: prompt + completion})
	d.run.Tokens.Own, d.reportDue = own, true
	d.tags.put(state.Tag{Name: state.PromptTokensTag, Text: d.run.Name, Number: own.PromptTokens})
	d.tags.put(state.Tag{Name: state.CompletionTokensTag, Text: d.run.Name, Number: own.CompletionTokens})
}

// tokensIn reads the counts in the output of a chat.
func tokensIn(output model.Object) model.TokenUsage {
	count := func(key string) int64 {
		n, _ := jsonv.AsInt(jsonv.Get(jsonv.Raw(output), key))
		return n
	}
	return model.TokenUsage{PromptTokens: count("promptTokens"), CompletionTokens: count("completionTokens"), TotalTokens: count("tokenUsed")}
}

// countTokens adds what is new in a child's total. Totals only rise, so the order of reports does not matter.
func (c *children) countTokens(t *state.Task, report *state.Report) *state.Task {
	known, total := t.Child.Tokens, report.Tokens
	if total.TotalTokens <= known.TotalTokens {
		return t
	}
	t = c.d.attempts.edit(t)
	t.Child.Tokens, c.d.reportDue = total, true
	c.d.run.Tokens.Below = c.d.run.Tokens.Below.Plus(model.TokenUsage{
		PromptTokens: total.PromptTokens - known.PromptTokens, CompletionTokens: total.CompletionTokens - known.CompletionTokens, TotalTokens: total.TotalTokens - known.TotalTokens,
	})
	return t
}

// endsOverBudget reports whether an attempt's failure ends its run, whatever retries or failure boundaries it has.
func (d *Decision) endsOverBudget(t *state.Task) bool {
	return t.OverBudget != 0 && !t.Status.Successful() && !d.undoing.Active()
}
