package attention

import (
	"context"
	"fmt"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// failedCompensations reads the latest of the runs that have something left which could not be undone.
func (s *Service) failedCompensations(ctx context.Context, dismissed feature.Dismissals) (concerns []model.Concern, err error) {
	page, err := s.host.Store.SearchRuns(ctx, store.Search[state.Run]{
		Where: &query.Expr{Op: query.OpEqual, Field: query.Compensation, Values: []string{string(model.CompensationFailed)}},
		Order: []query.Order{{Field: query.UpdateTime, Descending: true}}, Size: store.FailedRunsLimit, SkipCount: true,
	})
	after, at := dismissed.ByName(model.ConcernCompensationFailed), map[string]int{}
	for _, run := range page.Hits {
		if run.UpdateTime <= after[run.Name] || run.Removal != state.Present {
			continue
		}
		if _, listed := at[run.Name]; !listed {
			at[run.Name] = len(concerns)
			concerns = append(concerns, model.Concern{
				ConcernKey: model.ConcernKey{Kind: model.ConcernCompensationFailed, Name: run.Name}, More: len(page.Hits) == store.FailedRunsLimit,
				Time: run.UpdateTime, WorkflowID: run.ID, Reason: fmt.Sprintf("%.1000s", run.Undo.Flaw),
			})
		}
		concerns[at[run.Name]].Count++
	}
	return concerns, err
}
