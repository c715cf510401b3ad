package attention

import (
	"context"
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

func (s *Service) failedRuns(ctx context.Context, dismissed feature.Dismissals) (concerns []model.Concern, err error) {
	failing, err := s.host.Store.FailedRuns(ctx, dismissed.ByName(model.ConcernRunsFailed))
	for _, failed := range failing {
		run, err := s.header(ctx, failed.Newest)
		if err != nil {
			return nil, err
		}
		concerns = append(concerns, model.Concern{
			ConcernKey: model.ConcernKey{Kind: model.ConcernRunsFailed, Name: failed.Workflow},
			Count:      failed.Count, More: failed.Count == store.FailedRunsLimit,
			Time: run.EndTime, WorkflowID: run.ID, Reason: fmt.Sprintf("%.1000s", run.Reason),
		})
	}
	return concerns, err
}

// header is empty for a run that has just been removed or cannot be read, which must not hide the other concerns.
func (s *Service) header(ctx context.Context, key state.Key) (*state.Run, error) {
	run, err := s.host.Store.Run(ctx, key)
	if err != nil && !errors.Is(err, fault.ErrUnavailable) {
		return &state.Run{}, ctx.Err()
	}
	return run, err
}

// overdue is what is late in one workflow.
type overdue struct {
	runs   map[state.Key]bool
	newest state.TaskAddress
	time   int64
}

func (s *Service) overdueRuns(ctx context.Context, dismissed feature.Dismissals) (concerns []model.Concern, err error) {
	after, found := dismissed.ByName(model.ConcernOverdue), map[string]*overdue{}
	err = s.host.Store.Overdue(ctx, func(workflow string, at state.TaskAddress, since int64) {
		if since <= after[workflow] {
			return
		}
		if found[workflow] == nil {
			found[workflow] = &overdue{runs: map[state.Key]bool{}}
		}
		late := found[workflow]
		late.runs[at.Run] = true
		if since > late.time {
			late.newest, late.time = at, since
		}
	})
	for workflow, late := range found {
		run, err := s.header(ctx, late.newest.Run)
		if err != nil {
			return nil, err
		}
		concern := model.Concern{
			ConcernKey: model.ConcernKey{Kind: model.ConcernOverdue, Name: workflow}, Count: len(late.runs), Time: late.time, WorkflowID: run.ID,
			Reason: "the run has passed its timeoutSeconds",
		}
		// The task only adds detail, so one that cannot be read is passed over.
		if tasks, _ := s.host.Store.Tasks(ctx, late.newest.Run, state.Select{Numbers: []int{late.newest.N}}); len(tasks) > 0 {
			concern.Ref, concern.Reason = tasks[0].Ref, fmt.Sprintf("the task %s has passed its %s", tasks[0].Name(), tasks[0].Overdue)
		}
		concerns = append(concerns, concern)
	}
	return concerns, err
}

func (s *Service) parkedWork(ctx context.Context, _ feature.Dismissals) (concerns []model.Concern, err error) {
	parked, err := s.host.Parked(ctx)
	tries := map[string]int{}
	for _, work := range parked {
		tries[work.WorkflowID] = max(tries[work.WorkflowID], work.Attempts)
	}
	for id, count := range tries {
		concerns = append(concerns, model.Concern{ConcernKey: model.ConcernKey{Kind: model.ConcernParked, Name: id}, Count: count, WorkflowID: id})
	}
	return concerns, err
}
