package rollout

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// Concerns is a service.ConcernSource: the rollouts that have halted.
func (s *Service) Concerns(ctx context.Context, _ service.Dismissals) (concerns []model.Concern, err error) {
	filter := store.EntryFilter{Kind: rollouts, Labels: state.Labels{Status: live}}
	err = entries.Scan(ctx, s.engine.Store, filter, func(entry *state.Entry) (bool, error) {
		k, err := keptIn(entry)
		if err == nil && k.Mode == halted {
			key := model.ConcernKey{Kind: model.ConcernRolloutHalted, Name: k.Request.Name}
			concerns = append(concerns, model.Concern{ConcernKey: key, Count: k.Failures, Time: k.Since})
		}
		return true, err
	})
	return concerns, err
}
