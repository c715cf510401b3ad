package sqlstore

import (
	"cmp"
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

const (
	lockDueWork = `SELECT run, n, attempts, due FROM work WHERE due > 0 AND due <= $1
		ORDER BY due, run, n LIMIT CAST($2 AS BIGINT) FOR UPDATE SKIP LOCKED`
	lockDueMessages = `SELECT sender, seq, attempts, body FROM outbox WHERE due > 0 AND due <= $1
		ORDER BY due, sender, seq LIMIT CAST($2 AS BIGINT) FOR UPDATE SKIP LOCKED`
	leaseWork         = `UPDATE work SET attempts = $3, due = $4 WHERE run = $1 AND n = $2`
	leaseMessage      = `UPDATE outbox SET attempts = $3, due = $4 WHERE sender = $1 AND seq = $2`
	selectNextWork    = `SELECT due FROM work WHERE due > 0 ORDER BY due LIMIT 1`
	selectNextMessage = `SELECT due FROM outbox WHERE due > 0 ORDER BY due LIMIT 1`

	lockRunLease = `SELECT turn_node, turn_until FROM runs WHERE key = $1 FOR UPDATE`
	leaseRun     = `UPDATE runs SET turn_node = $2, turn_until = $3 WHERE key = $1`
)

// TakeDue implements store.Writer.
func (s *Store) TakeDue(ctx context.Context, now int64, limit int) (*store.Due, error) {
	lease := func(row Row) []any {
		leases := row.Int(2) + 1
		return []any{row[0], row[1], int64(leases), now + store.Backoff(leases)}
	}
	var due *store.Due
	err := s.db.Write(ctx, func(session Session) error {
		due = &store.Due{}
		var work, messages, entries [][]any
		session.Query(lockDueWork, func(row Row) error {
			due.Earliest = cmp.Or(due.Earliest, row.Int64(3))
			due.Deadlines, work = append(due.Deadlines, addressIn(row)), append(work, lease(row))
			return nil
		}, now, int64(max(limit, 0)))
		session.Query(lockDueMessages, func(row Row) error {
			due.Messages = append(due.Messages, state.Envelope{ID: messageIn(row), Body: row.Bytes(3)})
			messages = append(messages, lease(row))
			return nil
		}, now, int64(max(limit, 0)))
		session.Query(lockDueEntries, func(row Row) error {
			due.Entries, entries = append(due.Entries, entryRefIn(row)), append(entries, lease(row))
			return nil
		}, now, int64(max(limit, 0)))
		if err := session.Flush(); err != nil {
			return err
		}
		session.Each(leaseEntry, nil, entries)
		session.Each(leaseWork, nil, work)
		session.Each(leaseMessage, nil, messages)
		earliest := func(row Row) error {
			if due.Next == 0 || row.Int64(0) < due.Next {
				due.Next = row.Int64(0)
			}
			return nil
		}
		session.Query(selectNextWork, earliest)
		session.Query(selectNextMessage, earliest)
		session.Query(selectNextEntry, earliest)
		return session.Flush()
	})
	if err != nil {
		return nil, err
	}
	return due, nil
}

// LeaseRun implements store.Cluster.
func (s *Store) LeaseRun(ctx context.Context, key state.Key, node, now, until int64) (bool, error) {
	var free bool
	err := s.db.Write(ctx, func(session Session) error {
		free = false
		session.Query(lockRunLease, func(row Row) error {
			free = row.Int64(0) == node || row.Int64(1) <= now
			return nil
		}, int64(key))
		if err := session.Flush(); err != nil || !free {
			return err
		}
		session.Query(leaseRun, nil, int64(key), node, until)
		return nil
	})
	return free && err == nil, err
}
