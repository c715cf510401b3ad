package sqlstore

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// A fairness key with ready work has at least one row in the table turns, which is its place in the round.
// A batch that makes work ready adds a turn without looking, so it waits for no lock. A claim that comes to a key locks the turns
// that it can, then counts the key's work, and replaces those turns by one or by none. Work that it cannot see has a turn that it cannot see.

const (
	turnColumns = "fair, queue, node, seq, lane, priority, at, run"

	// "at >= 0" and "|| ''" keep each statement on its own index.
	selectTurns = `SELECT ` + turnColumns + ` FROM turns WHERE queue = $1 AND lane = $2 AND at >= 0
		ORDER BY priority DESC, at, run, seq LIMIT CAST($3 AS BIGINT)`
	lockTurns = `SELECT ` + turnColumns + ` FROM turns WHERE fair = $1 AND queue = $2 AND lane || '' = $3
		AND priority + 0 = $4 FOR UPDATE SKIP LOCKED`
	deleteIdleTurns = `DELETE FROM turns WHERE NOT EXISTS (SELECT 1 FROM work w
		WHERE w.state = 1 AND w.queue = turns.queue AND w.lane = turns.lane AND w.fair = turns.fair AND w.priority = turns.priority)`

	sweepMillis = 10 * 60 * 1000
)

// lastTurn numbers turns. It starts from the clock, so that a restart repeats none.
var lastTurn = func() *atomic.Int64 {
	var last atomic.Int64
	last.Store(time.Now().UnixNano())
	return &last
}()

// rank orders ready work. A key's first row is in round 0, with the work that is alone under its key; its second is in round 1.
type rank struct{ priority, round, at, run, seq int64 }

func (a rank) compare(b rank) int {
	return cmp.Or(cmp.Compare(b.priority, a.priority), cmp.Compare(a.round, b.round), cmp.Compare(a.at, b.at),
		cmp.Compare(a.run, b.run), cmp.Compare(a.seq, b.seq))
}

// keyID names the ready work that shares a turn.
type keyID struct {
	fair        state.FairKey
	queue, lane string
	priority    int64
}

func keyOf(work *state.Work) keyID {
	return keyID{work.Fair, work.Queue, laneOf(work.Limit), int64(work.Priority)}
}

func (id keyID) values(more ...any) []any {
	return append([]any{int64(id.fair), id.queue, id.lane, id.priority}, more...)
}

type turn struct {
	keyID
	node int64
	rank rank
}

func turnIn(row Row) turn {
	return turn{
		keyID{state.FairKey(row.Int64(0)), row.Text(1), row.Text(4), row.Int64(5)}, row.Int64(2),
		rank{priority: row.Int64(5), at: row.Int64(6), run: row.Int64(7), seq: row.Int64(3)},
	}
}

// newTurns are those of the keys that a batch has made work ready for, until they are written.
type newTurns struct {
	keys  []keyID
	ranks map[keyID]rank
	any   bool
}

// joining returns the rank of a key that begins to wait.
func (c *commit) joining(priority int64, run state.Key) rank {
	return rank{priority: priority, at: c.batch.Now, run: int64(run), seq: lastTurn.Add(1)}
}

// afterServing returns the rank of a key that has just had its turn.
func (c *commit) afterServing(priority int64) rank { return c.joining(priority, math.MaxInt64) }

func (c *commit) needTurn(id keyID, run state.Key) {
	t := &c.newTurns
	if _, has := t.ranks[id]; has {
		return
	}
	if t.ranks == nil {
		t.ranks = map[keyID]rank{}
	}
	t.keys, t.ranks[id], t.any = append(t.keys, id), c.joining(id.priority, run), true
}

func (c *commit) addTurn(id keyID, r rank) {
	c.writes.add(insertTurn, int64(id.fair), id.queue, c.batch.Node, r.seq, id.lane, id.priority, r.at, r.run)
}

// send sends the writes so far.
func (c *commit) send() {
	t := &c.newTurns
	for _, id := range t.keys {
		if r, needed := t.ranks[id]; needed {
			c.addTurn(id, r)
		}
	}
	t.keys, t.ranks = nil, nil
	c.writes.send(c)
}

// settleTurn leaves a key that the claims came to with one turn, or with none if it has no work left.
func (c *commit) settleTurn(k *waitingKey) {
	delete(c.newTurns.ranks, k.id)
	waits := k.counted > k.taken
	if k.stored && len(k.turns) == 0 {
		return // another claim has them, and counts for itself
	}
	kept := -1
	if waits {
		kept = slices.IndexFunc(k.turns, func(t turn) bool { return t.rank == k.rank })
	}
	for i, t := range k.turns {
		if i != kept {
			c.writes.add(deleteTurn, int64(t.fair), t.queue, t.node, t.rank.seq)
		}
	}
	if waits && kept < 0 {
		if k.taken == 0 {
			k.rank.seq = lastTurn.Add(1)
		}
		c.addTurn(k.id, k.rank)
	}
}

// sweepTurns now and then deletes the turns of work that ended unclaimed, in case nobody claims from its queue again.
func (s *Store) sweepTurns(ctx context.Context, now int64) {
	s.sweeps.begin(now)
	if !s.sweeps.due(now, sweepMillis) {
		return
	}
	// What a failure leaves, the next sweep takes.
	_ = s.db.Write(ctx, func(session Session) error {
		session.Query(deleteIdleTurns, nil)
		return nil
	})
}
