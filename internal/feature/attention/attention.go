// Package attention works out what someone should look at: failures, and work that is stuck or late.
//
// Concerns are read from the store as it stands, so one goes when it is mended and every node lists the same.
// Only dismissals are kept.
package attention

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/observe/stats"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// dismissals is a kind of entry, whose body is a model.Dismissal. Both are a storage format.
const dismissals state.EntryKind = "dismissal"

// untimedDismissal is how long a concern stays dismissed if nothing tells new trouble from old.
const untimedDismissal = 24 * time.Hour

// Service knows what someone should look at.
type Service struct {
	host  *feature.Host
	table entries.Table[model.Dismissal]
	stats stats.Reader
}

// New returns a Service that adds the concerns of runs and queues to those of its host.
func New(host *feature.Host, queues stats.Reader) *Service {
	s := &Service{host: host, table: feature.NewTable[model.Dismissal](host, dismissals), stats: queues}
	host.Concerns = append(host.Concerns, s.failedCompensations, s.failedRuns, s.overdueRuns, s.parkedWork, s.stuckQueues)
	return s
}

// Run implements feature.Feature. Concerns are worked out only when they are asked for.
func (*Service) Run(context.Context) error { return nil }

// List returns the concerns that have not been dismissed.
func (s *Service) List(ctx context.Context) (*model.Attention, error) {
	list := &model.Attention{Time: s.host.Now()}
	dismissed := feature.Dismissals{}
	err := s.table.Scan(ctx, store.EntryFilter{}, func(dismissal *model.Dismissal) bool {
		dismissed[dismissal.ConcernKey] = dismissal.Through
		return true
	})
	if err != nil {
		return nil, err
	}
	for _, source := range s.host.Concerns {
		concerns, err := source(ctx, dismissed)
		if err != nil {
			return nil, err
		}
		for _, concern := range concerns {
			concern.DismissedThrough = dismissed[concern.ConcernKey]
			if cmp.Or(concern.Time, list.Time-untimedDismissal.Milliseconds()) > concern.DismissedThrough {
				list.Concerns = append(list.Concerns, concern)
			}
		}
	}
	kinds := model.ConcernRunsFailed.Values()
	slices.SortFunc(list.Concerns, func(a, b model.Concern) int {
		return cmp.Or(slices.Index(kinds, a.Kind)-slices.Index(kinds, b.Kind), cmp.Compare(b.Time, a.Time),
			cmp.Compare(a.Name, b.Name), cmp.Compare(a.Domain, b.Domain))
	})
	return list, nil
}

// Dismiss takes a concern off the list. A dismissal never takes back a later one.
func (s *Service) Dismiss(ctx context.Context, dismissal model.Dismissal) error {
	if err := check(dismissal); err != nil {
		return err
	}
	now := s.host.Now()
	dismissal.Through = min(cmp.Or(dismissal.Through, now), now)
	return entries.Edit(ctx, s.host.Store, s.table.Ref(string(dismissal.Kind), dismissal.Name, dismissal.Domain), func(entry *state.Entry) error {
		if entry.Time >= dismissal.Through {
			return nil
		}
		entry.Time, entry.Body = dismissal.Through, entries.Encode(dismissal)
		return s.table.Commit(state.EntryWrite{Entry: *entry})
	})
}

func check(dismissal model.Dismissal) error {
	broken := append(validate.Name("name", dismissal.Name), validate.Name("domain", dismissal.Domain)...)
	broken.Need(dismissal.Kind != "", "kind", "is required")
	broken.Need(dismissal.Through >= 0, "through", "must not be negative")
	return broken.Err()
}
