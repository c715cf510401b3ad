package sqlstore

import (
	"context"

	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/store"
)

const selectBacklogs = `SELECT queue, count(*), count(*) FILTER (WHERE state = 2), count(*) FILTER (WHERE state = 1),
		min(since) FILTER (WHERE state = 1) FROM work WHERE queue <> '' GROUP BY queue`

// Lifetimes implements store.Index. It reads only indexes, a range for each status.
func (s *Store) Lifetimes(ctx context.Context, workflow string, from, to int64, visit func(store.Lifetime)) error {
	if !storable(workflow) {
		return nil
	}
	return s.db.Read(ctx, TableScan, func(session Session) error {
		for _, status := range runStatuses {
			var p parameters
			index, where := timeIndexes[query.StartTime], searchable+" AND r.status = '"+string(status)+"'"
			if status.Terminal() {
				// "+ 0" rules out the indexes that would walk all the earlier runs.
				index, where = timeIndexes[query.EndTime], where+" AND r.end_time >= "+p.bind(from)+" AND r.start_time + 0 <= "+p.bind(to)
			} else {
				where += " AND r.start_time <= " + p.bind(to)
			}
			if workflow != "" {
				where += " AND r.name = " + p.bind(workflow)
			}
			session.Query("SELECT r.name, r.start_time, r.end_time FROM "+s.dialect.from("runs r", index)+where, func(row Row) error {
				visit(store.Lifetime{Workflow: row.Text(0), Status: status, Start: row.Int64(1), End: row.Int64(2)})
				return nil
			}, p.args...)
		}
		return nil
	})
}

// OpenRuns implements store.Index.
func (s *Store) OpenRuns(ctx context.Context) (int, error) {
	var open int64
	err := s.query(ctx, TableScan, "SELECT count(*) FROM "+s.openRuns(), Into(&open))
	return int(open), err
}

// OpenRunsByWorkflow implements store.Index.
func (s *Store) OpenRunsByWorkflow(ctx context.Context) (map[string]int, error) {
	open := map[string]int{}
	return open, s.query(ctx, TableScan, "SELECT r.name, count(*) FROM "+s.openRuns()+" GROUP BY r.name", func(row Row) error {
		open[row.Text(0)] = int(row.Int64(1))
		return nil
	})
}

func (s *Store) openRuns() string {
	return s.dialect.from("runs r", timeIndexes[query.StartTime]) + searchable + " AND r.status IN ('RUNNING', 'PAUSED')"
}

// Backlogs implements store.Index.
func (s *Store) Backlogs(ctx context.Context) (backlogs []store.Backlog, err error) {
	err = s.query(ctx, TableScan, selectBacklogs, collect(&backlogs, func(row Row) store.Backlog {
		size := store.QueueSize{Waiting: row.Int(1) - row.Int(2), Claimed: row.Int(2)}
		return store.Backlog{Queue: row.Text(0), QueueSize: size, Ready: row.Int(3), Since: row.Int64(4)}
	}))
	return backlogs, err
}
