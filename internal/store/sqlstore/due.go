package sqlstore

import (
	"cmp"
	"context"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

const (
	selectDeadline = `SELECT run, n, attempts, due, fair FROM work `
	// SQLite seeks by the first bound that it finds, so the index's own condition comes last.
	peekDueWork = selectDeadline + `WHERE (due, run, n) > ($1, $2, $3) AND due <= $4 AND due > 0 ORDER BY due, run, n LIMIT CAST($5 AS BIGINT)`
	lockDueAt   = selectDeadline + `WHERE run = $1 AND n = $2 AND due + 0 > 0 AND due + 0 <= $3 FOR UPDATE SKIP LOCKED`
	lockDueWork = selectDeadline + `WHERE due > 0 AND due <= $1
		ORDER BY due, run, n LIMIT CAST($2 AS BIGINT) FOR UPDATE SKIP LOCKED`
	lockDueMessages = `SELECT sender, seq, attempts, body FROM outbox WHERE due > 0 AND due <= $1
		ORDER BY due, sender, seq LIMIT CAST($2 AS BIGINT) FOR UPDATE SKIP LOCKED`
	lockLaterMessages = `SELECT sender, seq, attempts FROM outbox WHERE due > $1 AND due > 0 FOR UPDATE SKIP LOCKED`
	leaseWork         = `UPDATE work SET attempts = $3, due = $4 WHERE run = $1 AND n = $2`
	leaseMessage      = `UPDATE outbox SET attempts = $3, due = $4 WHERE sender = $1 AND seq = $2`
	selectNextWork    = `SELECT due FROM work WHERE due > 0 ORDER BY due LIMIT 1`
	selectNextMessage = `SELECT due FROM outbox WHERE due > 0 ORDER BY due LIMIT 1`

	lockRunLease = `SELECT turn_node, turn_until FROM runs WHERE key = $1 FOR UPDATE`
	leaseRun     = `UPDATE runs SET turn_node = $2, turn_until = $3 WHERE key = $1`
)

func deadlineIn(row Row) store.Deadline {
	return store.Deadline{TaskAddress: addressIn(row), Time: row.Int64(3), Key: state.FairKey(cmp.Or(row.Int64(4), row.Int64(0)))}
}

// leaseOf returns the arguments that lease a row, whose first columns are its key and its count of leases.
func leaseOf(row Row, now int64) []any {
	leases := row.Int(2) + 1
	return []any{row[0], row[1], int64(leases), now + store.Backoff(leases)}
}

// PeekDeadlines implements store.Queues.
func (s *Store) PeekDeadlines(ctx context.Context, now int64, after store.Deadline, limit int) (due []store.Deadline, err error) {
	err = s.query(ctx, Lookup, peekDueWork, collect(&due, deadlineIn), after.Time, int64(after.Run), int64(after.N), now, int64(limit))
	return due, err
}

// TakeDeadlines implements store.Writer.
func (s *Store) TakeDeadlines(ctx context.Context, now int64, addresses []state.TaskAddress) (taken []store.Deadline, err error) {
	wanted := slice.Map(addresses, func(address state.TaskAddress) []any { return append(addressValues(address), now) })
	err = s.db.Write(ctx, func(session Session) error {
		var leases [][]any
		taken = nil
		session.Each(lockDueAt, func(row Row) error {
			taken, leases = append(taken, deadlineIn(row)), append(leases, leaseOf(row, now))
			return nil
		}, wanted)
		if err := session.Flush(); err != nil {
			return err
		}
		session.Each(leaseWork, nil, leases)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return taken, nil
}

// TakeDue implements store.Writer.
func (s *Store) TakeDue(ctx context.Context, now int64, limit int) (*store.Due, error) {
	lease := func(row Row) []any { return leaseOf(row, now) }
	var due *store.Due
	err := s.db.Write(ctx, func(session Session) error {
		due = &store.Due{}
		var work, messages, entries [][]any
		session.Query(lockDueWork, func(row Row) error {
			due.Deadlines, work = append(due.Deadlines, deadlineIn(row)), append(work, lease(row))
			return nil
		}, now, int64(max(limit, 0)))
		session.Query(lockDueMessages, func(row Row) error {
			due.Messages = append(due.Messages, state.Envelope{ID: messageIn(row), Body: row.Bytes(3)})
			messages = append(messages, lease(row))
			return nil
		}, now, int64(max(limit, 0)))
		takeEntry := func(row Row) error {
			due.Entries, entries = append(due.Entries, entryRefIn(row)), append(entries, lease(row))
			return nil
		}
		session.Query(lockDueEntries, takeEntry, now, int64(max(limit, 0)))
		if err := session.Flush(); err != nil {
			return err
		}
		if limit > 0 && len(entries) == limit && s.looksPast.due(now, lookPastMillis) {
			session.Each(leaseEntry, nil, entries)
			entries = nil
			session.Query(lockOtherDueEntries, takeEntry, now, int64(limit), string(commonestKind(due.Entries)))
			if err := session.Flush(); err != nil {
				return err
			}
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

// lookPastMillis spaces out the looks past a backlog of entries, since each reads all of it.
const lookPastMillis = 250

func commonestKind(refs []state.EntryRef) (commonest state.EntryKind) {
	counts := map[state.EntryKind]int{}
	for _, ref := range refs {
		if counts[ref.Kind]++; counts[ref.Kind] > counts[commonest] {
			commonest = ref.Kind
		}
	}
	return commonest
}

// HastenMessages implements store.Writer.
func (s *Store) HastenMessages(ctx context.Context, now int64) error {
	return s.db.Write(ctx, func(session Session) error {
		var leases [][]any
		session.Query(lockLaterMessages, collect(&leases, func(row Row) []any { return []any{row[0], row[1], row[2], now} }), now+store.LeaseMillis)
		if err := session.Flush(); err != nil {
			return err
		}
		session.Each(leaseMessage, nil, leases)
		return nil
	})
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
