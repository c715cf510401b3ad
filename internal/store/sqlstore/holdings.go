package sqlstore

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/store"
)

const (
	selectClaimed = `SELECT run, n FROM work WHERE state = 2 AND substr(queue, 1, 1) <> $1 ORDER BY run, n`
	selectHolding = `SELECT run, n, worker_id, type, update_time FROM tasks WHERE run = $1 AND n = $2`
)

// Holdings implements store.Queues. It scans the work table, as QueueSizes does, and looks up only what is claimed.
func (s *Store) Holdings(ctx context.Context) (holdings []store.Holding, err error) {
	err = s.db.Read(ctx, TableScan, func(session Session) error {
		var claimed [][]any
		session.Query(selectClaimed, collect(&claimed, func(row Row) []any { return addressValues(addressIn(row)) }), kind.OwnQueue)
		if err := session.Flush(); err != nil {
			return err
		}
		holdings = nil
		session.Each(selectHolding, collect(&holdings, func(row Row) store.Holding {
			return store.Holding{TaskAddress: addressIn(row), WorkerID: string(row.Bytes(2)), TaskType: row.Text(3), UpdateTime: row.Int64(4)}
		}), claimed)
		return nil
	})
	return holdings, err
}
