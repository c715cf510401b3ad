package sqlstore

import (
	"math"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// A commit that reads its guards before it writes takes two round trips. Nearly always it finds what its Changes expect,
// so it may guess that instead: it sends checks, writes and COMMIT together, and a check that fails undoes them all.

// Guesser is a Session that can check guesses. If one is wrong, its Driver rolls back and runs the work again.
type Guesser interface {
	// Expect is like Each for a SELECT, which must find that many rows in all.
	Expect(sql string, args [][]any, rows int)
}

const (
	lockRunAt = `SELECT key FROM runs WHERE key = $1 AND removal + 0 = $2 AND revision >= $3 AND revision <= $4
		AND (turn_until <= $5 OR turn_node = $6) FOR UPDATE`
	// "+ 0" keeps the statement on the primary key.
	lockTaskAt     = `SELECT run FROM tasks WHERE run = $1 AND n = $2 AND version = $3 AND update_time + 0 >= $4 AND update_time + 0 <= $5 FOR UPDATE`
	lockEntryAt    = `SELECT id FROM entries WHERE id = $1 AND kind = $2 AND version = $3 FOR UPDATE`
	selectAnyReady = `SELECT run FROM work WHERE state = 1 AND queue = $1 ORDER BY lane LIMIT 1`
	selectPaused   = `SELECT id FROM entries WHERE id = $1 AND kind = $2 AND status || '' = $3`
	selectMetaAt   = `SELECT id FROM metadata WHERE id = 1 AND revision = $1`
)

// anyNumber is the range of a column whose value does not matter.
var anyNumber = [2]int64{math.MinInt64, math.MaxInt64}

// guessRuns takes the changed runs to be as they were read, and those that the batch only writes about to be present.
// A new run needs no check, since its insert fails if its key or its id is taken.
func (c *commit) guessRuns(keys [][]any) {
	changes := make(map[state.Key]*state.Change, len(c.batch.Changes))
	for _, change := range c.batch.Changes {
		changes[change.Key] = change
	}
	var present, absent [][]any
	for _, values := range keys {
		key, guard, revisions := state.Key(values[0].(int64)), runGuard{removal: state.Present}, anyNumber
		leaseEnded := c.batch.Now
		switch change := changes[key]; {
		case change == nil:
			leaseEnded = math.MaxInt64
		case creates(change):
			continue
		case change.Before == nil:
			absent = append(absent, values)
			continue
		default:
			guard = runGuard{revision: change.Before.Revision, removal: change.Before.Removal}
			revisions = [2]int64{guard.revision, guard.revision}
		}
		c.found.runs[key] = guard
		present = append(present, []any{int64(key), int64(guard.removal), revisions[0], revisions[1], leaseEnded, c.batch.Node})
	}
	c.guesser.Expect(lockRunAt, present, len(present))
	c.guesser.Expect(lockRun, absent, 0)
}

// guessUncreated checks that a refused run is new, since no insert will.
func (c *commit) guessUncreated(change *state.Change) {
	c.guesser.Expect(lockRun, [][]any{{int64(change.Key)}}, 0)
	c.guesser.Expect(selectAlias, [][]any{{change.After.ID}}, 0)
}

// guessTasks takes the written attempts to be as they were read. A heartbeat since then matters only to some writes.
func (c *commit) guessTasks() {
	var tasks [][]any
	for _, change := range c.batch.Changes {
		for _, write := range change.Tasks {
			before, times := write.Before, anyNumber
			if before == nil {
				continue
			}
			if write.GuardHeartbeat || write.After != nil && write.After.UpdateTime == before.UpdateTime {
				times = [2]int64{before.UpdateTime, before.UpdateTime}
			}
			c.found.tasks[state.TaskAddress{Run: change.Key, N: before.N}] = taskGuard{before.Version, before.UpdateTime}
			tasks = append(tasks, []any{int64(change.Key), int64(before.N), before.Version, times[0], times[1]})
		}
	}
	c.guesser.Expect(lockTaskAt, byNumbers(tasks), len(tasks))
}

// guessEntries takes each entry to have the version that it was read at, which is 0 for none.
func (c *commit) guessEntries(writes []state.EntryWrite) {
	var present, absent [][]any
	for _, write := range writes {
		c.found.entries[write.EntryRef] = write.Version
		if write.Version == 0 {
			absent = append(absent, []any{write.ID, string(write.Kind)})
		} else {
			present = append(present, []any{write.ID, string(write.Kind), write.Version})
		}
	}
	c.guesser.Expect(lockEntryAt, present, len(present))
	c.guesser.Expect(lockEntry, absent, 0)
}

// guessHeads takes the queues to hold nothing but what the batch puts there, and not to be paused.
func (c *claims) guessHeads() {
	var queues, pauses [][]any
	for _, q := range c.queues {
		queues = append(queues, []any{q.name})
	}
	for _, ref := range c.pauseRefs() {
		pauses = append(pauses, append(ref, state.Paused))
	}
	c.guesser.Expect(selectAnyReady, queues, 0)
	c.guesser.Expect(selectPaused, pauses, 0)
}

// readNone reads rows that a guess takes to be absent.
func (c *commit) readNone(sql string, scan Scan, args [][]any) {
	if c.guesser != nil {
		c.guesser.Expect(sql, args, 0)
	} else {
		c.Each(sql, scan, args)
	}
}
