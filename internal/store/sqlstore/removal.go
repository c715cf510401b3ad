package sqlstore

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// Logs and entries can be written outside the Changes of the run whose data they hold. Such a write locks the run's row,
// so either it sees that the run is removed, or the removal sees it.

const (
	ownerColumns   = "id, kind, run, remains"
	ownPlanColumns = "run, hash, source"

	selectOwned    = `SELECT id, kind, run, remains FROM entry_owners WHERE run + 0 = $1`
	selectOwnPlans = `SELECT run, hash FROM own_plans WHERE run = $1`
	selectOwnPlan  = `SELECT source FROM own_plans WHERE hash = $1 AND hash <> '' AND length(source) > 0 LIMIT 1`
	// A plan from before runs had their own is not shared. Each run that uses it has a row without a source.
	deleteUnusedPlan = `DELETE FROM plans WHERE hash = $1 AND shared = 0 AND NOT EXISTS (SELECT 1 FROM own_plans WHERE hash = $1 AND hash <> '')`
)

// ownedRows is what the runs that a batch may purge own besides their rows.
type ownedRows struct {
	entries map[state.Key][]owned
	plans   map[state.Key][]string
}

type owned struct {
	state.EntryRef
	remains []byte
}

// runsToLock lists the runs that a batch changes, or writes about.
func (c *commit) runsToLock() [][]any {
	keys := make([]state.Key, 0, len(c.batch.Changes)+len(c.batch.Logs))
	for _, change := range c.batch.Changes {
		keys = append(keys, change.Key)
		for _, write := range change.Entries {
			keys = append(keys, write.Owners...)
		}
	}
	for _, log := range c.batch.Logs {
		keys = append(keys, log.Run)
	}
	slices.Sort(keys)
	return slice.Map(slices.Compact(keys), keyValues)
}

// readOwnedRows queues its reads.
func (c *commit) readOwnedRows() {
	var keys [][]any
	for _, change := range c.batch.Changes {
		if change.Purge || change.Erase {
			keys = append(keys, []any{int64(change.Key)})
		}
	}
	if keys == nil {
		return
	}
	c.ownedRows = ownedRows{map[state.Key][]owned{}, map[state.Key][]string{}}
	c.Each(selectOwned, func(row Row) error {
		key := state.Key(row.Int64(2))
		c.ownedRows.entries[key] = append(c.ownedRows.entries[key], owned{entryRefIn(row), row.Bytes(3)})
		return nil
	}, keys)
	c.Each(selectOwnPlans, func(row Row) error {
		c.ownedRows.plans[firstKey(row)] = append(c.ownedRows.plans[firstKey(row)], row.Text(1))
		return nil
	}, keys)
}

// removed reports whether a run is gone or on its way, once the batch's Changes have been checked.
func (c *commit) removed(key state.Key) bool {
	run, exists := c.found.runs[key]
	return !exists || run.removal != state.Present
}

// addOwned writes what depends on which runs the batch removes: purges, entries, and logs that came by themselves.
func (c *commit) addOwned() {
	for i, change := range c.batch.Changes {
		if c.outcome.Refusals[i] != nil {
			continue
		}
		if change.Purge || change.Erase {
			c.addPurge(change.Key)
		}
		for _, write := range change.Entries {
			c.addEntry(write)
		}
	}
	for i, log := range c.batch.Logs {
		if !c.removed(log.Run) {
			c.addLogs(c.batch.Logs[i : i+1])
		}
	}
}

func (c *commit) addPurge(key state.Key) {
	w := &c.writes
	w.add(eraseItems, int64(key))
	if c.ownedRows.plans[key] != nil {
		w.add(eraseOwnPlans, int64(key))
	}
	for _, entry := range c.ownedRows.entries[key] {
		switch {
		case string(entry.remains) == state.Discarded:
			w.add(discardEntry, entry.ID, string(entry.Kind), entry.remains, c.batch.Now)
		case len(entry.remains) > 0:
			w.add(reduceEntry, entry.ID, string(entry.Kind), entry.remains)
		default:
			w.add(deleteIdleEntry, entry.ID, string(entry.Kind))
		}
		w.add(disownEntry, entry.ID, string(entry.Kind))
	}
}

func (c *commit) addEntry(w state.EntryWrite) {
	if w.Guard {
		return
	}
	if slices.ContainsFunc(w.Owners, c.removed) {
		w.Body, w.Owners, w.Delete = w.Remains, nil, len(w.Remains) == 0
		if string(w.Remains) == state.Discarded {
			w.Due, w.Labels.Subject = c.batch.Now, ""
		}
	}
	if w.Delete {
		c.writes.add(deleteEntry, w.ID, string(w.Kind))
		c.writes.add(disownEntry, w.ID, string(w.Kind))
		return
	}
	c.writes.add(putEntry, w.ID, string(w.Kind), w.Version+1, max(w.Time, 1), w.Due, notNull(w.Body), int64(w.Labels.Run),
		handle(w.Labels.Topic), handle(w.Labels.Subject), handle(w.Labels.Source), handle(w.Labels.Status))
	for _, owner := range distinct(w.Owners) {
		c.writes.add(putOwner, w.ID, string(w.Kind), int64(owner), notNull(w.Remains))
	}
}

// deleteUnusedPlans follows the batch's other writes.
func (c *commit) deleteUnusedPlans() {
	var hashes []string
	for _, plans := range c.ownedRows.plans {
		hashes = append(hashes, plans...)
	}
	for _, hash := range distinct(hashes) {
		c.Query(deleteUnusedPlan, nil, hash)
	}
}
