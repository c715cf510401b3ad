package sqlstore

import "github.com/attacca-engine/attacca/internal/core/state"

// "run + 0" keeps the statements about a group off the primary key.
const (
	selectGroup   = `SELECT run, place_group FROM places WHERE run = $1`
	countSlots    = `SELECT count(*) FROM places WHERE place_group = $1 AND waiting = 0 AND run + 0 <> $2`
	selectWaiting = `SELECT run, capacity FROM places WHERE place_group = $1 AND waiting = 1 AND run + 0 <> $2
		ORDER BY run + 0 LIMIT 1`
	insertSlot = `INSERT INTO places (run, place_group, capacity, waiting) VALUES ($1, $2, $3, $4)`
	deleteSlot = `DELETE FROM places WHERE run = $1`
	grantSlot  = `UPDATE places SET waiting = 0 WHERE run = $1`
)

func movesSlot(change *state.Change) bool {
	return change.Slot != nil || change.FreeSlot || change.Erase
}

// readGroups finds the groups that the batch's runs would leave, which must be locked too.
func (c *commit) readGroups() error {
	var keys [][]any
	for _, change := range c.batch.Changes {
		if change.Before != nil && movesSlot(change) {
			keys = append(keys, []any{int64(change.Key)})
		}
	}
	if keys == nil {
		return nil
	}
	c.found.groups = map[state.Key]string{}
	c.Each(selectGroup, func(row Row) error {
		c.found.groups[state.Key(row.Int64(0))] = row.Text(1)
		return nil
	}, keys)
	return c.Flush()
}

// slotUse counts a group: its runs with a slot, and the oldest that waits.
type slotUse struct {
	taken    int64
	next     state.Key
	capacity int64
}

func (c *commit) readSlotUse(group string, without state.Key) (slotUse, error) {
	var found slotUse
	c.Query(countSlots, Into(&found.taken), group, int64(without))
	c.Query(selectWaiting, func(row Row) error {
		found.next, found.capacity = state.Key(row.Int64(0)), row.Int64(1)
		return nil
	}, group, int64(without))
	err := c.Flush()
	return found, err
}

// moveSlot frees and takes a run's slot, or reports that the group is full and writes nothing.
// It writes at once, so that the next Change of the batch counts what this one did.
func (c *commit) moveSlot(change *state.Change) (full bool, err error) {
	slot := change.Slot
	if slot != nil && slot.Mode == state.SlotOrRefuse {
		others, err := c.readSlotUse(handle(slot.Group), change.Key)
		if err != nil || others.next != 0 || others.taken >= int64(slot.Capacity) {
			return err == nil, err
		}
	}
	if group, taken := c.found.groups[change.Key]; taken {
		c.Each(deleteSlot, nil, [][]any{{int64(change.Key)}})
		if err := c.admit(group); err != nil {
			return false, err
		}
	}
	if slot == nil {
		return false, nil
	}
	group, waiting := handle(slot.Group), slot.Mode == state.SlotQueue
	c.Query(insertSlot, nil, int64(change.Key), group, int64(slot.Capacity), flag(waiting))
	if waiting {
		return false, c.admit(group)
	}
	return false, nil
}

// admit gives a group's free slots to the runs that have waited longest.
func (c *commit) admit(group string) error {
	for {
		found, err := c.readSlotUse(group, 0)
		if err != nil || found.next == 0 || found.taken >= found.capacity {
			return err
		}
		c.Each(grantSlot, nil, [][]any{{int64(found.next)}})
		message := state.AdmitMessage(found.next)
		c.addMessage(message)
		c.outcome.Admissions = append(c.outcome.Admissions, message)
	}
}
