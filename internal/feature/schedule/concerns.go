package schedule

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/model"
)

var failedSlots = feature.Failures{
	Kind: executions, Status: string(model.ExecutionFailed), Concern: model.ConcernScheduleFailed,
	Reason: func(entry *state.Entry) (string, error) {
		x, err := executionIn(entry)
		return x.Reason, err
	},
}

// concerns lists a pause of the scheduler, and the schedules with failed slots that no backfill has mended.
func (s *Scheduler) concerns(ctx context.Context, dismissed feature.Dismissals) ([]model.Concern, error) {
	all, err := s.Find(ctx, service.ScheduleFilter{})
	if err != nil {
		return nil, err
	}
	after := map[string]int64{}
	for _, schedule := range all {
		after[schedule.Name] = dismissed[model.ConcernKey{Kind: failedSlots.Concern, Name: schedule.Name}]
	}
	concerns, err := failedSlots.Concerns(ctx, s.host.Store, after)
	if err != nil {
		return nil, err
	}
	status, err := s.Status(ctx)
	if status.Paused {
		concerns = append(concerns, model.Concern{ConcernKey: model.ConcernKey{Kind: model.ConcernSchedulerPaused}, Time: status.PauseTime})
	}
	return concerns, err
}

// Status implements service.Schedules.
func (s *Scheduler) Status(ctx context.Context) (model.SchedulerStatus, error) {
	entry, err := s.host.Store.Entry(ctx, haltRef)
	if err != nil || string(entry.Body) != haltedBody {
		return model.SchedulerStatus{}, err
	}
	return model.SchedulerStatus{Paused: true, PauseTime: entry.Time}, nil
}
