package sqlstore

import (
	"context"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// OpenApprovals implements store.Approvals.
func (s *Store) OpenApprovals(ctx context.Context, filter store.ApprovalFilter) (page store.Page[state.Task], err error) {
	// This repeats the condition of tasks_human. A retry that waits out its delay has not started.
	from, args := s.dialect.from("tasks t", "tasks_human")+"t.ending = '' AND t.type || '' = 'HUMAN' AND t.start_time + 0 > 0", []any(nil)
	if filter.Workflow != "" {
		if !indexable(filter.Workflow) {
			return page, nil
		}
		from, args = from+" AND t.workflow = $1", []any{filter.Workflow}
	}
	const order = " ORDER BY t.start_time + 0, t.run, t.n"
	err = s.db.Read(ctx, TableScan, func(session Session) error {
		var found []state.TaskAddress
		var total int64
		if filter.Keep == nil {
			session.Query("SELECT count(*) FROM "+from, Into(&total), args...)
			session.Query(fmt.Sprintf("SELECT t.run, t.n FROM %s%s LIMIT %d OFFSET %d", from, order, filter.Size, filter.Start), collect(&found, addressIn), args...)
		} else {
			session.Query("SELECT t.run, t.n, t.detail FROM "+from+order, func(row Row) error {
				var detail struct {
					Assignees []string `json:"assignees"`
				}
				if json.Unmarshal(row.Bytes(2), &detail) == nil && filter.Keep(detail.Assignees) { // a damaged row is nobody's
					if total++; total > int64(filter.Start) && len(found) < filter.Size {
						found = append(found, addressIn(row))
					}
				}
				return nil
			}, args...)
		}
		if err := session.Flush(); err != nil {
			return err
		}
		hits, err := loadTasks(session, found)
		page = store.Page[state.Task]{Total: int(total), Hits: slices.DeleteFunc(hits, func(t *state.Task) bool { return !t.Open() })}
		return err
	})
	return page, err
}
