package sqlstore

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// PageTasks implements store.Runs. It counts along indexes, and reads only the attempts of the page.
func (s *Store) PageTasks(ctx context.Context, key state.Key, filter store.TaskFilter) (page store.Page[state.Task], err error) {
	args := []any{int64(key)}
	all := "tasks t WHERE t.run = $1" + excepting("t.n", filter.Except)
	statuses := func(keep func(model.TaskStatus) bool) []model.TaskStatus {
		return slices.DeleteFunc(slices.Clone(taskStatuses), func(status model.TaskStatus) bool { return !keep(status) })
	}
	withStatus := func(keep func(model.TaskStatus) bool) (arms []string) {
		for _, arm := range byStatus(statuses(keep), nil).ranges(&compiler{dialect: s.dialect}) {
			arms = append(arms, arm+" AND t.run + 0 = $1"+excepting("t.n + 0", filter.Except))
		}
		return arms
	}
	wanted := func(status model.TaskStatus) bool {
		return filter.Statuses == nil || slices.Contains(filter.Statuses, status)
	}
	counted, uncounted, paged, number := []string{all}, []string(nil), []string{all}, "t.n"
	switch {
	case !wanted(model.TaskCompleted):
		counted, number = withStatus(wanted), "t.n + 0"
		paged = counted
	case filter.Statuses != nil:
		// Completed attempts are in no index by status, so the unwanted ones are counted instead.
		uncounted = withStatus(func(status model.TaskStatus) bool { return !wanted(status) })
		paged = []string{all + " AND t.status IN (" + quoted(statuses(wanted)) + ")"}
	}
	if len(counted) == 0 {
		return page, nil
	}
	l := listing{paged: union{paged, args}, identity: fmt.Sprintf("CAST($1 AS BIGINT) AS run, %s AS n", number), order: []sortKey{{column: number}}}
	err = s.db.Read(ctx, TableScan, func(session Session) error {
		var total, less int64
		var found []state.TaskAddress
		count(session, counted, args, math.MaxInt32, &total)
		if len(uncounted) > 0 {
			count(session, uncounted, args, math.MaxInt32, &less)
		}
		l.page(session, filter.Start, filter.Size, &found)
		if err := session.Flush(); err != nil {
			return err
		}
		page.Total = int(total - less)
		page.Hits, err = loadTasks(session, found)
		return err
	})
	return page, err
}

func excepting(column string, numbers []int) string {
	if len(numbers) == 0 {
		return ""
	}
	return " AND " + column + " NOT IN (" + strings.Join(slice.Map(numbers, strconv.Itoa), ", ") + ")"
}
