package sqlstore

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// newWork is what a batch's Changes do to the queues that it claims from.
type newWork struct {
	ready     []*newWrite
	byAddress map[state.TaskAddress]*newWrite
	// outdates is true if the queues must be read again once the Changes are written.
	outdates bool
}

// newWrite makes an attempt ready. A new one stays unwritten until it is known whether a claim takes it.
type newWrite struct {
	state.TaskWrite
	change    *state.Change
	unwritten bool
}

// note sees whether an accepted Change touches the work or the pauses that were read.
func (c *claims) note(change *state.Change) {
	touched := func(row readyRow) bool {
		return row.Run == change.Key && (change.DropWork || change.Erase ||
			slices.ContainsFunc(change.Tasks, func(w state.TaskWrite) bool { return w.Before != nil && w.Before.N == row.N }))
	}
	pauses := func(w state.EntryWrite) bool { return w.Kind == state.QueuePauses }
	headTouched := func(q *queue) bool { return slices.ContainsFunc(q.lanes[0].alone, touched) }
	if c.queues != nil && !c.made.outdates {
		c.made.outdates = slices.ContainsFunc(c.queues, headTouched) || slices.ContainsFunc(change.Entries, pauses)
	}
}

// offer shows a write to the claims, and reports whether they will see to it.
func (c *claims) offer(change *state.Change, w state.TaskWrite) (kept bool) {
	if w.After == nil || w.Work == nil || phaseOf(w.Work) != readyWork || c.byName[w.Work.Queue] == nil {
		return false
	}
	f, write := &c.made, &newWrite{w, change, w.Before == nil}
	if f.byAddress == nil {
		f.byAddress = map[state.TaskAddress]*newWrite{}
	}
	f.ready, f.byAddress[w.After.Address()] = append(f.ready, write), write
	f.outdates = f.outdates || laneOf(w.Work.Limit) != ""
	return write.unwritten
}

// mergeNewWork adds the batch's ready work to the stored, among which no key takes turns.
func (c *claims) mergeNewWork() {
	for _, w := range c.made.ready {
		id := keyOf(w.Work)
		row := readyRow{
			TaskAddress: w.After.Address(), version: w.After.Version, limitName: w.Work.Limit.Name,
			since: w.Work.Since, due: w.Work.Due, claimMillis: w.Work.ClaimMillis,
		}
		if id.fair == 0 {
			c.byName[id.queue].lanes[0].addAlone(row, id.priority)
			continue
		}
		k := c.keys[id]
		if k == nil {
			k = c.addKey(id, c.joining(id.priority, row.Run))
		}
		k.visited, k.counted = true, k.counted+1
		if !k.passedOver {
			k.rows = append(k.rows, row)
		}
	}
	for _, k := range c.keys {
		slices.SortFunc(k.rows, oldestFirst)
	}
}

func (c *claims) writeNewWork() error {
	for _, w := range c.made.ready {
		if !w.unwritten {
			continue
		}
		w.unwritten = false
		if err := c.addTask(w.change, w.TaskWrite); err != nil {
			return err
		}
	}
	return nil
}
