package sqlstore

import (
	"context"
	"slices"

	"github.com/attacca-engine/attacca/internal/store"
)

const (
	selectPolls  = `SELECT task_type, domain, worker_id, at FROM polls `
	selectParked = `SELECT run, n, attempts, due, 'deadline' FROM work WHERE attempts >= $1
		UNION ALL SELECT sender, seq, attempts, due, 'message' FROM outbox WHERE attempts >= $1
		ORDER BY 5, 1, 2 LIMIT CAST($2 AS BIGINT)`
)

// QueueSizes implements store.Queues. It scans the work table, which is narrow and holds only open attempts.
func (s *Store) QueueSizes(ctx context.Context, queues ...string) (map[string]store.QueueSize, error) {
	const maxListed = 500
	var p parameters
	where := "queue <> ''"
	if len(queues) > 0 && len(queues) <= maxListed {
		where += " AND " + p.among("queue", queues)
	}
	sizes := map[string]store.QueueSize{}
	err := s.query(ctx, TableScan, `SELECT queue, count(*), count(*) FILTER (WHERE state = 2) FROM work WHERE `+where+` GROUP BY queue`,
		func(row Row) error {
			if len(queues) == 0 || slices.Contains(queues, row.Text(0)) {
				sizes[row.Text(0)] = store.QueueSize{Waiting: row.Int(1) - row.Int(2), Claimed: row.Int(2)}
			}
			return nil
		}, p.args...)
	return sizes, err
}

// Polls implements store.Queues.
func (s *Store) Polls(ctx context.Context, taskType string) (polls []store.Poll, err error) {
	scan := collect(&polls, func(row Row) store.Poll {
		return store.Poll{TaskType: row.Text(0), Domain: row.Text(1), WorkerID: string(row.Bytes(2)), Time: row.Int64(3)}
	})
	if taskType == "" {
		err = s.query(ctx, Lookup, selectPolls+`ORDER BY task_type, domain`, scan)
	} else if storable(taskType) {
		err = s.query(ctx, Lookup, selectPolls+`WHERE task_type = $1 ORDER BY domain`, scan, taskType)
	}
	return polls, err
}

// Parked implements store.Queues.
func (s *Store) Parked(ctx context.Context, limit int) (parked []store.Parked, err error) {
	err = s.query(ctx, TableScan, selectParked, collect(&parked, func(row Row) store.Parked {
		found := store.Parked{Attempts: row.Int(2), Due: row.Int64(3)}
		if row.Text(4) == "deadline" {
			found.Deadline = new(addressIn(row))
		} else {
			found.Message = new(messageIn(row))
		}
		return found
	}), int64(store.ParkedAfter), int64(max(limit, 0)))
	return parked, err
}
