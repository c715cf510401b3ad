package sqlstore

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

const (
	entryColumns = "id, kind, version, at, due, body, run, topic, subject, source, status"
	selectEntry  = `SELECT id, kind, version, at, due, body FROM entries`
	lockEntry    = `SELECT id, kind, version FROM entries WHERE id = $1 AND kind = $2 FOR UPDATE`

	lockDueEntries = `SELECT id, kind, attempts FROM entries WHERE due > 0 AND due <= $1
		ORDER BY due, id, kind LIMIT CAST($2 AS BIGINT) FOR UPDATE SKIP LOCKED`
	lockOtherDueEntries = `SELECT id, kind, attempts FROM entries WHERE due > 0 AND due <= $1 AND kind <> $3
		ORDER BY due, id, kind LIMIT CAST($2 AS BIGINT) FOR UPDATE SKIP LOCKED`
	leaseEntry      = `UPDATE entries SET attempts = $3, due = $4 WHERE id = $1 AND kind = $2`
	selectNextEntry = `SELECT due FROM entries WHERE due > 0 ORDER BY due LIMIT 1`

	lockOldEntries = `SELECT id, kind FROM entries WHERE kind = $1 AND at > 0 AND at < $2 AND due + 0 = 0 AND status || '.' <> $3
		ORDER BY at LIMIT CAST($4 AS BIGINT) FOR UPDATE SKIP LOCKED`
	selectMessages = `SELECT sender, seq, body FROM outbox WHERE sender = $1 AND seq < $2 ORDER BY seq`
)

func entryRefIn(row Row) state.EntryRef {
	return state.EntryRef{ID: row.Text(0), Kind: state.EntryKind(row.Text(1))}
}

func entryIn(row Row) *state.Entry {
	return &state.Entry{EntryRef: entryRefIn(row), Version: row.Int64(2), Time: row.Int64(3), Due: row.Int64(4), Body: row.Bytes(5)}
}

// readEntries reads the versions of the batch's entries. New ones have no row to lock, so sharedNames covers them.
func (c *commit) readEntries() {
	var writes []state.EntryWrite
	for _, change := range c.batch.Changes {
		writes = append(writes, change.Entries...)
	}
	slices.SortFunc(writes, func(a, b state.EntryWrite) int { return cmp.Or(cmp.Compare(a.ID, b.ID), cmp.Compare(a.Kind, b.Kind)) })
	c.found.entries = make(map[state.EntryRef]int64, len(writes))
	if c.guesser != nil {
		c.guessEntries(writes)
		return
	}
	var refs [][]any
	for _, write := range writes {
		refs = append(refs, []any{write.ID, string(write.Kind)})
	}
	c.Each(lockEntry, func(row Row) error {
		c.found.entries[entryRefIn(row)] = row.Int64(2)
		return nil
	}, refs)
}

func (g *guards) entryChanged(write state.EntryWrite) bool {
	return g.entries[write.EntryRef] != write.Version
}

// Entry implements store.Entries.
func (s *Store) Entry(ctx context.Context, ref state.EntryRef) (*state.Entry, error) {
	found := []*state.Entry{{EntryRef: ref}}
	if !indexable(ref.ID) {
		return found[0], nil
	}
	err := s.query(ctx, Lookup, selectEntry+` WHERE id = $1 AND kind = $2`, collect(&found, entryIn), ref.ID, string(ref.Kind))
	return found[len(found)-1], err
}

// FindEntries implements store.Entries.
func (s *Store) FindEntries(ctx context.Context, filter store.EntryFilter) (page store.Page[state.Entry], err error) {
	where, args := entryCondition(filter)
	order := " ORDER BY at, id"
	if filter.NewestFirst {
		order = " ORDER BY at DESC, id DESC"
	}
	selection, mode := selectEntry, ShortTableScan
	if filter.Head > 0 {
		selection = strings.Replace(selectEntry, "body", fmt.Sprintf("substr(body, 1, %d)", filter.Head), 1)
	}
	if filter.Count { // only a client's search counts
		mode = TableScan
	}
	var total int64
	err = s.db.Read(ctx, mode, func(session Session) error {
		page.Hits = nil
		session.Query(fmt.Sprintf("%s%s%s LIMIT %d OFFSET %d", selection, where, order, filter.Size, filter.Start), collect(&page.Hits, entryIn), args...)
		if filter.Count {
			most := max(store.CountLimit, filter.Start+filter.Size)
			session.Query(fmt.Sprintf("SELECT count(*) FROM (SELECT 1 FROM entries%s LIMIT %d) hits", where, most), Into(&total), args...)
		}
		return nil
	})
	page.Total = int(total)
	return page, err
}

// entryCondition names the partial index of only the most telling label, which leaves the database no other choice.
func entryCondition(filter store.EntryFilter) (where string, args []any) {
	var index string
	and := func(test string, value any, partial string) {
		args = append(args, value)
		where, index = fmt.Sprintf("%s AND %s $%d", where, test, len(args)), cmp.Or(index, partial)
	}
	and("kind =", string(filter.Kind), "")
	if filter.Run != 0 {
		and("run =", int64(filter.Run), "run <> 0")
	}
	for _, label := range [][2]string{{"source", filter.Source}, {"subject", filter.Subject}, {"topic", filter.Topic}, {"status", filter.Status}} {
		if label[1] != "" {
			and(label[0]+" =", handle(label[1]), label[0]+" <> ''")
		}
	}
	if filter.From != 0 {
		and("at >=", filter.From, "")
	}
	if filter.To != 0 {
		and("at <=", filter.To, "")
	}
	return " WHERE " + cmp.Or(index, "at > 0") + where, args
}

// PruneEntries implements store.Entries.
func (s *Store) PruneEntries(ctx context.Context, kind state.EntryKind, before int64, keep string, limit int) (int, error) {
	spared := "" // no label equals this once a dot is added
	if keep != "" {
		spared = handle(keep) + "."
	}
	var old [][]any
	err := s.db.Write(ctx, func(session Session) error {
		old = nil
		session.Query(lockOldEntries, collect(&old, func(row Row) []any { return []any{row.Text(0), row.Text(1)} }),
			string(kind), before, spared, int64(limit))
		if err := session.Flush(); err != nil {
			return err
		}
		session.Each(writeSQL[deleteEntry], nil, old)
		session.Each(writeSQL[disownEntry], nil, old)
		return nil
	})
	return len(old), err
}

// Messages implements store.Entries.
func (s *Store) Messages(ctx context.Context, from state.Key, before int64) (messages []state.Envelope, err error) {
	err = s.query(ctx, Lookup, selectMessages, collect(&messages, func(row Row) state.Envelope {
		return state.Envelope{ID: messageIn(row), Body: row.Bytes(2)}
	}), int64(from), before)
	return messages, err
}
