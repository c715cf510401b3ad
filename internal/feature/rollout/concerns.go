package rollout

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// concerns lists the rollouts that have halted.
func (s *Service) concerns(ctx context.Context, _ feature.Dismissals) (concerns []model.Concern, err error) {
	filter := store.EntryFilter{Kind: rollouts, Labels: state.Labels{Status: live}}
	err = entries.Scan(ctx, s.host.Store, filter, func(entry *state.Entry) (bool, error) {
		k, err := keptIn(entry)
		if entries.Sound(s.host.Logger, err) && k.Mode == halted {
			key := model.ConcernKey{Kind: model.ConcernRolloutHalted, Name: k.Request.Name}
			concerns = append(concerns, model.Concern{ConcernKey: key, Count: k.Failures, Time: k.Since})
		}
		return true, nil
	})
	return concerns, err
}
