package sqlstore

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// FailedRuns implements store.Failures.
func (s *Store) FailedRuns(ctx context.Context, after map[string]int64) (found []store.FailedRuns, err error) {
	failed := s.dialect.from("runs r", "runs_failed") + "r.removal = 0 AND r.status IN ('FAILED', 'TIMED_OUT')"
	// Each step seeks the next name in the index.
	selectNames := fmt.Sprintf(`WITH RECURSIVE names (name) AS (
		SELECT (SELECT r.name FROM %[1]s ORDER BY r.name LIMIT 1) UNION ALL
		SELECT (SELECT r.name FROM %[1]s AND r.name > names.name ORDER BY r.name LIMIT 1) FROM names WHERE names.name IS NOT NULL)
		SELECT name FROM names WHERE name IS NOT NULL`, failed)
	selectTally := fmt.Sprintf(`SELECT r.name, r.key, (SELECT count(*) FROM (SELECT 1 FROM %[1]s ORDER BY r.end_time DESC LIMIT %[2]d) hits)
		FROM %[1]s ORDER BY r.end_time DESC, r.key DESC LIMIT 1`, failed+" AND r.name = $1 AND r.end_time > $2", store.FailedRunsLimit)
	err = s.db.Read(ctx, TableScan, func(session Session) error {
		var names [][]any
		session.Query(selectNames, collect(&names, func(row Row) []any { return []any{row.Text(0), after[row.Text(0)]} }))
		if err := session.Flush(); err != nil {
			return err
		}
		found = nil
		for _, args := range names {
			session.Query(selectTally, collect(&found, func(row Row) store.FailedRuns {
				return store.FailedRuns{Workflow: row.Text(0), Newest: state.Key(row.Int64(1)), Count: row.Int(2)}
			}), args...)
		}
		return nil
	})
	return found, err
}

// Overdue implements store.Failures.
func (s *Store) Overdue(ctx context.Context, visit func(workflow string, at state.TaskAddress, since int64)) error {
	sql := "SELECT name, value, run, number FROM " + s.dialect.from("tags", "tags_by_value") + "value >= '' AND name > $1 AND name < $2"
	return s.query(ctx, TableScan, sql, func(row Row) error {
		n, err := strconv.Atoi(strings.TrimPrefix(row.Text(0), state.OverduePrefix))
		visit(row.Text(1), state.TaskAddress{Run: state.Key(row.Int64(2)), N: n}, row.Int64(3))
		return err
	}, state.OverduePrefix, state.OverduePrefix+":") // the colon follows the digits
}

// TallyEntries implements store.Failures. It reads the labels of the entries with that status, and no body.
func (s *Store) TallyEntries(ctx context.Context, kind state.EntryKind, status string, after map[string]int64) (map[string]store.EntryTally, error) {
	names, tallies := make(map[string]string, len(after)), map[string]store.EntryTally{}
	for name := range after {
		names[handle(name)] = name
	}
	where, args := entryCondition(store.EntryFilter{Kind: kind, Labels: state.Labels{Status: status}})
	sql := "SELECT id, at, CASE WHEN subject <> '' THEN subject ELSE topic END FROM entries" + where + " ORDER BY at, id"
	return tallies, s.query(ctx, TableScan, sql, func(row Row) error {
		if name, wanted := names[row.Text(2)]; wanted && row.Int64(1) > after[name] {
			tallies[name] = store.EntryTally{Count: tallies[name].Count + 1, Newest: state.EntryRef{Kind: kind, ID: row.Text(0)}}
		}
		return nil
	}, args...)
}
