package schedule

import (
	"context"

	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/model"
)

// concerns lists a pause of the scheduler, and the schedules with failed slots that no backfill has mended.
func (s *Scheduler) concerns(ctx context.Context, dismissed feature.Dismissals) ([]model.Concern, error) {
	all, err := s.Find(ctx, Filter{})
	if err != nil {
		return nil, err
	}
	names := make([]string, len(all))
	for i, schedule := range all {
		names[i] = schedule.Name
	}
	concerns, err := feature.FailureConcerns(ctx, s.host, s.history.table, string(model.ExecutionFailed), model.ConcernScheduleFailed,
		names, dismissed, func(x *execution) string { return x.Reason })
	if err != nil {
		return nil, err
	}
	status, err := s.Status(ctx)
	if status.Paused {
		concerns = append(concerns, model.Concern{ConcernKey: model.ConcernKey{Kind: model.ConcernSchedulerPaused}, Time: status.PauseTime})
	}
	return concerns, err
}
