package feature

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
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

// Failures describes entries that record failures, and the concern that they raise.
type Failures struct {
	Kind    state.EntryKind
	Status  string
	Concern model.ConcernKind
	// Reason reads why an entry failed.
	Reason func(*state.Entry) (string, error)
}

// Concerns returns one for each name in after that has such entries later than its time.
func (f Failures) Concerns(ctx context.Context, from Store, after map[string]int64) (concerns []model.Concern, err error) {
	tallies, err := from.TallyEntries(ctx, f.Kind, f.Status, after)
	for name, tally := range tallies {
		newest, err := from.Entry(ctx, tally.Newest)
		if err != nil {
			return nil, err
		} else if newest.Version == 0 { // it has just expired, and so have the others
			continue
		}
		concern := model.Concern{ConcernKey: model.ConcernKey{Kind: f.Concern, Name: name}, Count: tally.Count, Time: newest.Time}
		if concern.Reason, err = f.Reason(newest); err != nil {
			concern.Reason = err.Error()
		}
		concerns = append(concerns, concern)
	}
	return concerns, err
}
