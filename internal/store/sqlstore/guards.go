package sqlstore

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

const (
	lockRun     = `SELECT key, revision, turn_node, turn_until, removal FROM runs WHERE key = $1 FOR UPDATE`
	lockWork    = `SELECT run FROM work WHERE run = $1 AND n >= $2 AND n <= $3 ORDER BY n FOR UPDATE`
	lockTask    = `SELECT run, n, version, update_time FROM tasks WHERE run = $1 AND n = $2 FOR UPDATE`
	lockMessage = `SELECT sender, seq FROM outbox WHERE sender = $1 AND seq = $2 FOR UPDATE`
	selectAlias = `SELECT key, id FROM runs WHERE aliased = 1 AND id = $1`

	holdsKey = ` FROM runs WHERE idempotency_key <> '' AND substr(idempotency_key, 1, 200) = substr($1, 1, 200) AND idempotency_key = $1
		AND name = $2 AND removal + 0 = 0`
	selectAnyHolder = `SELECT key` + holdsKey + ` LIMIT 1`
	selectHolders   = `SELECT key, name, idempotency_key, status` + holdsKey + ` AND status = $3 ORDER BY key + 0 DESC LIMIT CAST($4 AS BIGINT)`
)

// guards is what the batch's Changes are checked by: the stored rows, as the Changes accepted so far have left them.
type guards struct {
	runs         map[state.Key]runGuard
	tasks        map[state.TaskAddress]taskGuard
	aliases      map[string]bool
	messages     map[state.MessageID]bool
	holders      map[uniqueKey]map[state.Key]model.WorkflowStatus
	groups       map[state.Key]string
	entries      map[state.EntryRef]int64
	metaRevision int64
}

type (
	runGuard struct {
		revision, leaseNode, leaseUntil int64
		removal                         state.Removal
	}
	taskGuard struct{ version, updateTime int64 }
	uniqueKey struct{ name, key string }
)

func uniqueKeyOf(run *state.Run) uniqueKey { return uniqueKey{run.Name, run.IdempotencyKey} }

func creates(change *state.Change) bool { return change.Before == nil && change.After != nil }

func wantsKey(change *state.Change) bool {
	return creates(change) && change.Unique != state.NotUnique && change.After.IdempotencyKey != ""
}

func compareAddresses(a, b state.TaskAddress) int {
	return cmp.Or(cmp.Compare(a.Run, b.Run), cmp.Compare(a.N, b.N))
}

// byNumbers sorts argument lists by their first two arguments, which are numbers.
func byNumbers(lists [][]any) [][]any {
	slices.SortFunc(lists, func(a, b []any) int {
		return cmp.Or(cmp.Compare(a[0].(int64), b[0].(int64)), cmp.Compare(a[1].(int64), b[1].(int64)))
	})
	return lists
}

// readGuards leaves its last statements to be flushed.
func (c *commit) readGuards() error {
	c.readRuns()
	if err := c.readGroups(); err != nil {
		return err
	}
	c.Lock(c.sharedNames())
	c.readEntries()
	c.readCreations()
	c.readHolders()
	c.readTasks()
	c.readOwnedRows()
	c.readMetaRevision()
	return nil
}

func (c *commit) readMetaRevision() {
	var newest int64
	for _, change := range c.batch.Changes {
		newest = max(newest, change.MetaRevision)
	}
	switch {
	case newest == 0:
	case c.guesser != nil:
		c.found.metaRevision = newest
		c.guesser.Expect(selectMetaAt, [][]any{{newest}}, 1)
	default:
		c.Query(selectRevision, Into(&c.found.metaRevision))
	}
}

func (c *commit) readRuns() {
	keys := c.runsToLock()
	c.found.runs = make(map[state.Key]runGuard, len(keys))
	if c.guesser != nil {
		c.guessRuns(keys)
		return
	}
	c.Each(lockRun, func(row Row) error {
		c.found.runs[state.Key(row.Int64(0))] = runGuard{row.Int64(1), row.Int64(2), row.Int64(3), state.Removal(row.Int(4))}
		return nil
	}, keys)
}

// sharedNames lists what the batch competes for that need not have a row to lock.
func (c *commit) sharedNames() (names []string) {
	for _, change := range c.batch.Changes {
		if wantsKey(change) {
			names = append(names, "key "+change.After.Name+" "+change.After.IdempotencyKey)
		}
		for _, write := range change.Entries {
			if write.Version == 0 {
				names = append(names, "entry "+write.ID)
			}
		}
		if change.Quota != (state.Quota{}) {
			names = append(names, quotaLock)
		}
		if change.Slot != nil {
			names = append(names, "group "+handle(change.Slot.Group))
		}
		if group, taken := c.found.groups[change.Key]; taken {
			names = append(names, "group "+group)
		}
	}
	return names
}

func (c *commit) readCreations() {
	var aliases, messages [][]any
	for _, change := range c.batch.Changes {
		if !creates(change) {
			continue
		}
		if isAlias(change.After.ID) {
			aliases = append(aliases, []any{change.After.ID})
		}
		for _, id := range change.Consumed {
			messages = append(messages, messageValues(id))
		}
	}
	c.found.aliases, c.found.messages = map[string]bool{}, map[state.MessageID]bool{}
	if c.guesser != nil {
		for _, values := range messages {
			c.found.messages[messageIn(Row{values[0], values[1]})] = true
		}
		c.guesser.Expect(lockMessage, byNumbers(messages), len(messages))
		return
	}
	c.Each(lockMessage, func(row Row) error {
		c.found.messages[messageIn(row)] = true
		return nil
	}, byNumbers(messages))
	c.Each(selectAlias, func(row Row) error {
		c.found.aliases[row.Text(1)] = true
		return nil
	}, aliases)
}

// readHolders reads enough of each key's newest runs that one is left if the batch ends or removes the others.
func (c *commit) readHolders() {
	c.found.holders = map[uniqueKey]map[state.Key]model.WorkflowStatus{}
	var lookups, unused [][]any
	for _, change := range c.batch.Changes {
		if !wantsKey(change) || c.found.holders[uniqueKeyOf(change.After)] != nil {
			continue
		}
		key, enough := uniqueKeyOf(change.After), int64(1)
		c.found.holders[key] = map[state.Key]model.WorkflowStatus{}
		endedMatter := false
		for _, other := range c.batch.Changes {
			enough += flag(other.Before != nil && uniqueKeyOf(other.Before) == key)
			endedMatter = endedMatter || wantsKey(other) && other.Unique == state.UniqueAmongAll && uniqueKeyOf(other.After) == key
		}
		// Most keys are new, which one lookup shows. Where a round trip costs time, that can only be guessed.
		if endedMatter && c.guesser != nil {
			unused = append(unused, []any{key.key, key.name})
			continue
		}
		if endedMatter && !c.dialect.Guesses && !c.isHeld(key) {
			continue
		}
		for _, status := range runStatuses {
			if endedMatter || !status.Terminal() {
				lookups = append(lookups, []any{key.key, key.name, string(status), enough})
			}
		}
	}
	c.readNone(selectAnyHolder, nil, unused)
	c.readNone(selectHolders, func(row Row) error {
		c.found.holders[uniqueKey{row.Text(1), row.Text(2)}][state.Key(row.Int64(0))] = model.WorkflowStatus(row.Text(3))
		return nil
	}, lookups)
}

// isHeld is also true if the read fails. The next Flush reports that.
func (c *commit) isHeld(key uniqueKey) bool {
	var holder int64
	c.Query(selectAnyHolder, Into(&holder), key.key, key.name)
	return c.Flush() != nil || holder != 0
}

// readTasks locks work before its attempt, as a claim does.
func (c *commit) readTasks() {
	var work, tasks [][]any
	touch := func(run state.Key, n int) {
		tasks = append(tasks, []any{int64(run), int64(n)})
		if c.dialect.RowLocks {
			work = append(work, []any{int64(run), int64(n), int64(n)})
		}
	}
	for _, change := range c.batch.Changes {
		if c.dialect.RowLocks && change.Before != nil {
			if change.DropWork || change.Erase {
				work = append(work, []any{int64(change.Key), int64(0), int64(math.MaxInt64)})
			} else if change.Rearm {
				work = append(work, []any{int64(change.Key), int64(0), int64(0)})
			}
		}
		for _, write := range change.Tasks {
			if write.Before != nil {
				touch(change.Key, write.Before.N)
			}
		}
	}
	if c.dialect.RowLocks {
		for _, heartbeat := range c.batch.Heartbeats {
			touch(heartbeat.Run, heartbeat.N)
		}
	}
	c.found.tasks = make(map[state.TaskAddress]taskGuard, len(tasks))
	c.Each(lockWork, nil, byNumbers(work))
	if c.guesser != nil {
		c.guessTasks()
		return
	}
	c.Each(lockTask, func(row Row) error {
		c.found.tasks[addressIn(row)] = taskGuard{row.Int64(2), row.Int64(3)}
		return nil
	}, byNumbers(tasks))
}

// checkGuards returns why a Change must be refused, but for its slot.
func (c *commit) checkGuards(change *state.Change) error {
	switch {
	case c.stale(change):
		return store.ErrStale
	case creates(change) && slices.ContainsFunc(change.Consumed, func(id state.MessageID) bool { return !c.found.messages[id] }):
		return store.ErrGone
	case slices.ContainsFunc(change.Entries, c.found.entryChanged):
		return store.ErrEntry
	}
	if wantsKey(change) {
		holders := c.found.holders[uniqueKeyOf(change.After)]
		for _, key := range slices.Backward(slices.Sorted(maps.Keys(holders))) {
			if change.Unique == state.UniqueAmongAll || !holders[key].Terminal() {
				return &store.TakenError{Holder: key}
			}
		}
	}
	if change.MetaRevision != 0 && change.MetaRevision != c.found.metaRevision {
		return store.ErrStaleMetadata
	}
	return nil
}

func (c *commit) stale(change *state.Change) bool {
	run, exists := c.found.runs[change.Key]
	if change.Before == nil {
		return exists || change.After != nil && c.found.aliases[change.After.ID]
	}
	if !exists || run.revision != change.Before.Revision || run.leaseUntil > c.batch.Now && run.leaseNode != c.batch.Node {
		return true
	}
	return slices.ContainsFunc(change.Tasks, func(write state.TaskWrite) bool {
		if write.Before == nil {
			return false
		}
		task, exists := c.found.tasks[state.TaskAddress{Run: change.Key, N: write.Before.N}]
		return !exists || task.version != write.Before.Version || write.GuardHeartbeat && task.updateTime != write.Before.UpdateTime
	})
}

// note lets later Changes of the batch see an accepted one.
func (g *guards) note(change *state.Change) {
	for _, id := range change.Consumed {
		delete(g.messages, id)
	}
	for _, write := range change.Entries {
		// A batch writes each entry once: whoever read it before this write must read it again.
		if !write.Guard {
			g.entries[write.EntryRef] = -1
		}
	}
	for _, sent := range change.Sent {
		g.messages[sent.ID] = true
	}
	before, after := change.Before, change.After
	if before != nil && (after != nil || change.Erase) {
		delete(g.aliases, before.ID)
		delete(g.holders[uniqueKeyOf(before)], change.Key)
	}
	if change.Erase {
		delete(g.runs, change.Key)
	}
	if after == nil {
		return
	}
	g.runs[change.Key] = runGuard{revision: after.Revision, removal: after.Removal}
	g.aliases[after.ID] = true
	if holders := g.holders[uniqueKeyOf(after)]; holders != nil && after.Removal == state.Present {
		holders[change.Key] = after.Status
	}
}
