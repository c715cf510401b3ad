package stats

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

const (
	defaultTokenSpan = 24 * time.Hour
	// lastKeyMillis is the latest time that a run's key can hold.
	lastKeyMillis = 1<<(63-state.KeyCounterBits) - 1
)

// Tokens sums up, by workflow, the tokens of the runs that were created in a span of time.
func (r Reader) Tokens(ctx context.Context, query Query) (*model.TokenStats, error) {
	stats := &model.TokenStats{To: *cmp.Or(query.To, new(r.Store.Now()))}
	stats.From = *cmp.Or(query.From, new(max(stats.To-defaultTokenSpan.Milliseconds(), 0)))
	if stats.From > stats.To {
		return nil, fault.Invalid("from must be before to, but they are %d and %d", stats.From, stats.To)
	}
	keyAt := func(millis int64) state.Key { return state.Key(min(millis, lastKeyMillis)) << state.KeyCounterBits }
	sums, err := r.Store.Tokens(ctx, query.Workflow, keyAt(stats.From), keyAt(stats.To+1))
	stats.Workflows = slices.SortedFunc(slices.Values(sums), func(a, b model.WorkflowTokens) int {
		return cmp.Or(cmp.Compare(b.TotalTokens, a.TotalTokens), cmp.Compare(a.Name, b.Name))
	})
	for _, workflow := range sums {
		stats.TokenUsage = stats.Plus(workflow.TokenUsage)
	}
	return stats, err
}
