package sqlstore

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

const (
	selectNextLane = `SELECT queue, lane FROM work WHERE state = 1 AND queue = $1 AND lane > $2 ORDER BY lane LIMIT 1`
	selectPause    = `SELECT status, body, kind FROM entries WHERE id = $1 AND kind = $2`
)

// queue is what the batch's claims want from one queue. Its first lane has no limit.
type queue struct {
	name   string
	wanted int64
	lanes  []*limitLane
	except []state.FairKey
	// stored counts the rows that were read of work that is alone under its key.
	stored int64
}

// isEmpty reports whether the claims have left no ready work.
func (q *queue) isEmpty() bool {
	return q != nil && q.stored < q.wanted && len(q.lanes) == 1 && len(q.lanes[0].ready) == 0 && !q.lanes[0].cut && len(q.except) == 0
}

func (q *queue) lane(name string) *limitLane {
	return slice.Find(q.lanes, func(l *limitLane) bool { return l.name == name })
}

// claims hands out work as if the batch's other writes had come first.
//
// It reads the head of each queue along with the guards, and adds in memory what the batch makes ready. That saves a round
// trip, and a new attempt that is claimed at once is written once. If the batch has a limit to count, finds keys
// that take turns, or changes what was read, the queues are read after its writes instead.
type claims struct {
	*commit
	queues []*queue
	byName map[string]*queue
	keys   map[keyID]*waitingKey
	used   map[string]usage
	taken  map[*limitLane]int64
	// paused is true for the task types that hand out nothing, and drained for the workers that get nothing.
	paused, drained map[string]bool
	made            newWork
}

// begin queues the first reading of the queues.
func (c *claims) begin(commit *commit) {
	c.commit = commit
	if len(c.batch.Claims) == 0 {
		return
	}
	c.byName, c.used, c.taken = map[string]*queue{}, map[string]usage{}, map[*limitLane]int64{}
	for _, claim := range c.batch.Claims {
		if claim.Count <= 0 || !storable(claim.Queue) {
			continue
		}
		if c.byName[claim.Queue] == nil {
			c.byName[claim.Queue] = &queue{name: claim.Queue, except: claim.Except, lanes: []*limitLane{{}}}
			c.queues = append(c.queues, c.byName[claim.Queue])
		}
		c.byName[claim.Queue].wanted += int64(min(claim.Count, 1<<30))
	}
	switch {
	case c.queues == nil:
	case c.guesser != nil:
		c.guessHeads()
	default:
		c.readHeads()
	}
}

// readHeads queues the reading of each queue's unlimited work, and of the name of its next lane.
func (c *claims) readHeads() {
	var r reads
	for _, q := range c.queues {
		q.lanes, q.stored = q.lanes[:1], 0
		r.unread(q, q.lanes[0]) // on a second reading, the keys that the first one found
		r.head(q, q.lanes[0], q.wanted)
	}
	c.read(&r)
	c.readPauses()
	c.readNextLanes(0)
}

// readNextLanes steps through the index, in the queues whose last known lane is at that position.
func (c *claims) readNextLanes(position int) (asked bool) {
	var after [][]any
	for _, q := range c.queues {
		if len(q.lanes) == position+1 {
			after = append(after, []any{q.name, q.lanes[position].name})
		}
	}
	c.Each(selectNextLane, func(row Row) error {
		q, name := c.byName[row.Text(0)], row.Text(1)
		limit, err := limitOf(name)
		q.lanes = append(q.lanes, &limitLane{name: name, limit: limit, more: true})
		return err
	}, after)
	return after != nil
}

// complete brings the lanes to where the batch's Changes leave them.
func (c *claims) complete() error {
	if !c.made.outdates && len(c.keys) == 0 && !slices.ContainsFunc(c.queues, func(q *queue) bool { return len(q.lanes) > 1 }) {
		c.mergeNewWork()
		return nil
	}
	if err := c.writeNewWork(); err != nil {
		return err
	}
	c.send()
	if len(c.batch.Changes) > 0 {
		c.readHeads()
		if err := c.Flush(); err != nil {
			return err
		}
	}
	for position := 1; c.readNextLanes(position); position++ {
		if err := c.Flush(); err != nil {
			return err
		}
	}
	if err := c.readLimited(); err != nil {
		return err
	}
	return c.readUnread()
}

// pauseRefs names the entry that would pause each of the claims' task types, or drain its worker.
func (c *claims) pauseRefs() (refs [][]any) {
	c.paused, c.drained = map[string]bool{}, map[string]bool{}
	for _, claim := range c.batch.Claims {
		if _, asked := c.paused[claim.TaskType]; !asked && claim.TaskType != "" {
			ref := state.PauseOf(claim.TaskType)
			c.paused[claim.TaskType], refs = false, append(refs, []any{ref.ID, string(ref.Kind)})
		}
		if _, asked := c.drained[claim.WorkerID]; !asked && claim.Drainable {
			ref := state.DrainOf(claim.WorkerID)
			c.drained[claim.WorkerID], refs = false, append(refs, []any{ref.ID, string(ref.Kind)})
		}
	}
	return refs
}

// readPauses follows the reading of work, so that it sees any pause that came before that work did.
func (c *claims) readPauses() {
	refs := c.pauseRefs()
	c.Each(selectPause, func(row Row) error {
		if state.EntryKind(row.Text(2)) == state.Drains {
			c.drained[string(row.Bytes(1))] = true
		} else if row.Text(0) == state.Paused {
			c.paused[string(row.Bytes(1))] = true
		}
		return nil
	}, refs)
}

// readLimited locks the limits, counts in later statements so as to see the previous holder's claims,
// and reads what each lane may hand out, with one row more to tell whether any is held back.
func (c *claims) readLimited() error {
	var names []string
	var limited []*limitLane
	for _, q := range c.queues {
		for _, l := range q.lanes[1:] {
			names, limited = append(names, "limit "+l.limit.Name), append(limited, l)
		}
	}
	if limited == nil {
		return nil
	}
	c.Lock(names)
	for _, l := range limited {
		c.countUsage(l)
	}
	if err := c.Flush(); err != nil {
		return err
	}
	var r reads
	for _, q := range c.queues {
		for _, l := range q.lanes[1:] {
			if room, _ := l.room(usage{}, c.batch.Now); room > 0 {
				r.head(q, l, min(room, q.wanted)+1)
				l.more = false
			}
		}
	}
	c.read(&r)
	return c.Flush()
}

// pick takes the first row of a queue that no limit holds back, and notes in claimed what it passes over.
func (c *claims) pick(q *queue, claimed *store.Claimed) (readyRow, bool) {
	var best *limitLane
	for _, l := range q.lanes {
		if len(l.ready) == 0 && !l.more {
			continue
		}
		if room, retryAt := l.room(c.used[l.limit.Name], c.batch.Now); room <= 0 {
			claimed.Limited = true
			if retryAt != 0 && (claimed.RetryAt == 0 || retryAt < claimed.RetryAt) {
				claimed.RetryAt = retryAt
			}
		} else if best == nil || l.ready[0].rank.compare(best.ready[0].rank) < 0 {
			best = l
		}
	}
	if best == nil {
		return readyRow{}, false
	}
	row := best.ready[0]
	best.ready = best.ready[1:]
	if k := row.key; k != nil {
		k.taken, k.rank = k.taken+1, c.afterServing(k.id.priority)
	}
	rated, used := flag(best.limit.PerWindow > 0), c.used[row.limitName]
	c.used[row.limitName] = usage{claimed: used.claimed + 1, handedOut: used.handedOut + rated}
	c.taken[best] += rated
	return row, true
}
