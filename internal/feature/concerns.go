package feature

import (
	"context"

	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// ConcernSource lists a feature's concerns. It needs the dismissals only to count without them.
type ConcernSource func(ctx context.Context, dismissed Dismissals) ([]model.Concern, error)

// Dismissals holds the time through which each concern was dismissed.
type Dismissals map[model.ConcernKey]int64

// ByName returns those of one kind.
func (d Dismissals) ByName(kind model.ConcernKind) map[string]int64 {
	through := map[string]int64{}
	for key, time := range d {
		if key.Kind == kind {
			through[key.Name] = time
		}
	}
	return through
}

// FailureConcerns returns a concern of a kind for each name that has undismissed rows with a status of failure.
func FailureConcerns[T any](ctx context.Context, h *Host, table entries.Table[T], status string, kind model.ConcernKind,
	names []string, dismissed Dismissals, reason func(*T) string,
) (concerns []model.Concern, err error) {
	after := map[string]int64{}
	for _, name := range names {
		after[name] = dismissed[model.ConcernKey{Kind: kind, Name: name}]
	}
	tallies, err := h.Store.TallyEntries(ctx, table.Kind, status, after)
	for name, tally := range tallies {
		newest, err := h.Store.Entry(ctx, tally.Newest)
		if err != nil {
			return nil, err
		} else if newest.Version == 0 { // it has just expired, and so have the others
			continue
		}
		concern := model.Concern{ConcernKey: model.ConcernKey{Kind: kind, Name: name}, Count: tally.Count, Time: newest.Time}
		if row, err := table.Decode(newest); err != nil {
			concern.Reason = err.Error()
		} else {
			concern.Reason = reason(row)
		}
		concerns = append(concerns, concern)
	}
	return concerns, err
}
