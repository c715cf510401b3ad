package sqlstore

import (
	"cmp"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
)

const (
	readyColumns = `run, n, priority, since, due, hold, limit_name, queue, lane, version, fair`
	lockAlone    = `SELECT ` + readyColumns + ` FROM work WHERE state = 1 AND queue = $1 AND lane = $2 AND fair = 0
		ORDER BY priority DESC, since, run, n LIMIT CAST($3 AS BIGINT) FOR UPDATE SKIP LOCKED`
	ofKey = ` FROM work WHERE state = 1 AND fair = $1 AND queue = $2 AND lane = $3 AND priority = $4
		ORDER BY since, run, n LIMIT CAST($5 AS BIGINT)`
	lockOfKey = `SELECT ` + readyColumns + ofKey + ` FOR UPDATE SKIP LOCKED`
	// This counts rows that other claims have locked, since those claims may not take them.
	countOfKey = `SELECT fair, queue, lane, priority` + ofKey
)

type readyRow struct {
	state.TaskAddress
	since, due, claimMillis, version int64
	limitName                        string
	rank                             rank
	// key is nil for work that is alone under its key.
	key *waitingKey
}

func oldestFirst(a, b readyRow) int {
	return cmp.Or(cmp.Compare(a.since, b.since), compareAddresses(a.TaskAddress, b.TaskAddress))
}

// waitingKey is what a batch knows of one key's ready work.
type waitingKey struct {
	id   keyID
	rank rank
	// stored is false if the batch has made all of it.
	stored bool
	// passedOver is true if the claims take none of it.
	passedOver bool
	// visited is true once the rest is filled in.
	visited bool
	turns   []turn
	// rows are the oldest, up to limit. counted is how many there are, up to one more.
	rows                  []readyRow
	limit, counted, taken int64
}

// head is the start of a lane: the work that is alone under its key, and the first keys in the round.
type head struct {
	// wanted is how much of it the claims may take.
	wanted int64
	alone  []readyRow
	keys   []*waitingKey
	// The last read asked for page turns and got turnsRead, of which the last had lastTurn.
	page, turnsRead int64
	lastTurn        rank
	// ready is the order of hand-out. If it is cut, unread work may follow.
	ready []readyRow
	cut   bool
}

// order lists the work that was read. A row without a run marks where unread work may belong: its key's, or else that of unread keys.
func (h *head) order() []readyRow {
	rows := h.alone
	if len(h.keys) > 0 {
		rows = slices.Clone(rows)
	}
	for _, k := range h.keys {
		at := k.rank
		for _, row := range k.rows {
			row.rank, row.key = at, k
			rows = append(rows, row)
			at.round++
		}
		if !k.visited || !k.passedOver && int64(len(k.rows)) == k.limit && k.counted > k.limit {
			rows = append(rows, readyRow{rank: at, key: k})
		}
	}
	if h.page > 0 && h.turnsRead == h.page {
		rows = append(rows, readyRow{rank: h.lastTurn})
	}
	slices.SortStableFunc(rows, func(a, b readyRow) int { return a.rank.compare(b.rank) })
	return rows
}

func isUnread(row readyRow) bool { return row.Run == 0 }

// arrange sets the order of hand-out.
func (h *head) arrange() {
	h.ready = h.order()
	if unread := slices.IndexFunc(h.ready, isUnread); unread >= 0 {
		h.ready, h.cut = h.ready[:unread], true
	}
}

// reads gathers the readings of heads, by statement.
type reads struct{ alone, turns, keyTurns, keyRows, keyCounts [][]any }

func (r *reads) head(q *queue, l *limitLane, wanted int64) {
	l.wanted, l.alone = wanted, nil
	r.alone = append(r.alone, []any{q.name, l.name, wanted})
	r.page(q, l, max(wanted, l.page))
}

func (r *reads) page(q *queue, l *limitLane, size int64) {
	l.page, l.turnsRead = size, 0
	r.turns = append(r.turns, []any{q.name, l.name, size})
}

func (r *reads) key(k *waitingKey, more int64) {
	k.visited, k.turns, k.rows, k.counted = true, nil, nil, 0
	if !k.passedOver {
		k.limit += more
		r.keyRows = append(r.keyRows, k.id.values(k.limit))
	}
	r.keyTurns, r.keyCounts = append(r.keyTurns, k.id.values()), append(r.keyCounts, k.id.values(k.limit+1))
}

// unread asks for what may belong among the rows that a lane will hand out. Most of what is missing is shared evenly among the keys
// that may have it, so a claim reads about as much as it takes, however many keys wait.
func (r *reads) unread(q *queue, l *limitLane) {
	if len(l.keys) == 0 {
		return
	}
	rows := l.order()
	first := rows[:min(int64(len(rows)), l.wanted)]
	var known, keys int64
	for _, row := range first {
		switch {
		case !isUnread(row):
			known++
		case row.key != nil:
			keys++
		}
	}
	if keys == 0 {
		if known < int64(len(first)) {
			r.page(q, l, 4*l.page)
		}
		return
	}
	// A page that had to grow holds turns with no work behind them, which are best cleared at once.
	for i, row := range rows[:min(int64(len(rows)), l.page)] {
		switch {
		case !isUnread(row) || row.key == nil:
		case i < len(first):
			r.key(row.key, (l.wanted-known+keys-1)/keys)
		case !row.key.visited:
			r.key(row.key, 1)
		}
	}
}

// read queues the statements, and reports whether there were any.
func (c *claims) read(r *reads) bool {
	c.Each(lockAlone, c.scanReady, r.alone)
	c.Each(selectTurns, c.scanTurn, r.turns)
	c.Each(lockTurns, func(row Row) error {
		t := turnIn(row)
		c.keys[t.keyID].turns = append(c.keys[t.keyID].turns, t)
		return nil
	}, r.keyTurns)
	c.Each(lockOfKey, c.scanReady, r.keyRows)
	c.Each(countOfKey, func(row Row) error {
		c.keys[keyID{state.FairKey(row.Int64(0)), row.Text(1), row.Text(2), row.Int64(3)}].counted++
		return nil
	}, r.keyCounts)
	return r.turns != nil || r.keyTurns != nil
}

// readUnread reads on until the order of each lane is known as far as it is wanted.
func (c *claims) readUnread() error {
	for {
		var r reads
		for _, q := range c.queues {
			for _, l := range q.lanes {
				r.unread(q, l)
			}
		}
		if !c.read(&r) {
			return nil
		}
		if err := c.Flush(); err != nil {
			return err
		}
	}
}

func (c *claims) scanReady(row Row) error {
	id := keyID{state.FairKey(row.Int64(10)), row.Text(7), row.Text(8), row.Int64(2)}
	ready := readyRow{
		TaskAddress: addressIn(row), since: row.Int64(3), due: row.Int64(4), claimMillis: row.Int64(5), limitName: row.Text(6), version: row.Int64(9),
	}
	if id.fair == 0 {
		q := c.byName[id.queue]
		q.stored++
		q.lane(id.lane).addAlone(ready, id.priority)
		return nil
	}
	k := c.keys[id]
	if len(k.rows) == 0 {
		// The turn may be left from work that ended unclaimed.
		k.rank.at = max(k.rank.at, min(ready.since, c.batch.Now))
	}
	k.rows = append(k.rows, ready)
	return nil
}

func (h *head) addAlone(row readyRow, priority int64) {
	row.rank = rank{priority: priority, at: row.since, run: int64(row.Run), seq: int64(row.N)}
	h.alone = append(h.alone, row)
}

func (c *claims) scanTurn(row Row) error {
	t := turnIn(row)
	l := c.byName[t.queue].lane(t.lane)
	l.turnsRead, l.lastTurn = l.turnsRead+1, t.rank
	if c.keys[t.keyID] == nil {
		c.addKey(t.keyID, t.rank).stored = true
	}
	return nil
}

func (c *claims) addKey(id keyID, at rank) *waitingKey {
	q := c.byName[id.queue]
	k, l := &waitingKey{id: id, rank: at, passedOver: slices.Contains(q.except, id.fair)}, q.lane(id.lane)
	if c.keys == nil {
		c.keys = map[keyID]*waitingKey{}
	}
	c.keys[id], l.keys = k, append(l.keys, k)
	return k
}
