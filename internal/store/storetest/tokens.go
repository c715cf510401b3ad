package storetest

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

func (contract) TokensAreSummedByWorkflow(f *fixture) {
	for key, workflow := range []string{"a", "b", "a", "a"} {
		f.apply(with(Start(state.Key(key+1)), func(c *state.Change) {
			c.Tags = []state.TagWrite{tag(state.PromptTokensTag, workflow, 1<<40), tag(state.CompletionTokensTag, workflow, 2), tag("labels.x", workflow, 9)}
		}))
	}
	sums := func(workflow string, from, to state.Key) string {
		found := must(f.s.Tokens(f.Context(), workflow, from, to))(f)
		slices.SortFunc(found, func(a, b model.WorkflowTokens) int { return cmp.Compare(a.Name, b.Name) })
		return fmt.Sprint(found)
	}
	same(f, "the first three runs", sums("", 1, 4), "[{a 2 {2199023255552 4 2199023255556}} {b 1 {1099511627776 2 1099511627778}}]")
	same(f, "one workflow", sums("b", 0, 9), "[{b 1 {1099511627776 2 1099511627778}}]")
	f.apply(f.erasure(2))
	same(f, "an erased run", sums("b", 0, 9), "[]")
}
