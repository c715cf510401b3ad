package sqlstore

import "github.com/attacca-engine/attacca/internal/core/state"

// "run + 0" keeps the statements about a group off the primary key.
const (
	selectGroup   = `SELECT run, place_group FROM places WHERE run = $1`
	countPlaced   = `SELECT count(*) FROM places WHERE place_group = $1 AND waiting = 0 AND run + 0 <> $2`
	selectWaiting = `SELECT run, capacity FROM places WHERE place_group = $1 AND waiting = 1 AND run + 0 <> $2
		ORDER BY run + 0 LIMIT 1`
	insertPlace = `INSERT INTO places (run, place_group, capacity, waiting) VALUES ($1, $2, $3, $4)`
	deletePlace = `DELETE FROM places WHERE run = $1`
	grantPlace  = `UPDATE places SET waiting = 0 WHERE run = $1`
)

func movesPlace(change *state.Change) bool {
	return change.Slot != nil || change.FreeSlot || change.Erase
}

// readGroups finds the groups that the batch's runs would leave, which must be locked too.
func (c *commit) readGroups() error {
	var keys [][]any
	for _, change := range c.batch.Changes {
		if change.Before != nil && movesPlace(change) {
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

// crowd is how a group stands: its placed runs, and the oldest that waits.
type crowd struct {
	placed   int64
	next     state.Key
	capacity int64
}

func (c *commit) readCrowd(group string, without state.Key) (crowd, error) {
	var found crowd
	c.Query(countPlaced, Into(&found.placed), group, int64(without))
	c.Query(selectWaiting, func(row Row) error {
		found.next, found.capacity = state.Key(row.Int64(0)), row.Int64(1)
		return nil
	}, group, int64(without))
	err := c.Flush()
	return found, err
}

// movePlace frees and takes a run's place, or reports that the group is full and writes nothing.
// It writes at once, so that the next Change of the batch counts what this one did.
func (c *commit) movePlace(change *state.Change) (full bool, err error) {
	place := change.Slot
	if place != nil && place.Mode == state.SlotOrRefuse {
		others, err := c.readCrowd(handle(place.Group), change.Key)
		if err != nil || others.next != 0 || others.placed >= int64(place.Capacity) {
			return err == nil, err
		}
	}
	if group, placed := c.found.groups[change.Key]; placed {
		c.Each(deletePlace, nil, [][]any{{int64(change.Key)}})
		if err := c.admit(group); err != nil {
			return false, err
		}
	}
	if place == nil {
		return false, nil
	}
	group, waiting := handle(place.Group), place.Mode == state.SlotQueue
	c.Query(insertPlace, nil, int64(change.Key), group, int64(place.Capacity), flag(waiting))
	if waiting {
		return false, c.admit(group)
	}
	return false, nil
}

// admit gives a group's free places to the runs that have waited longest.
func (c *commit) admit(group string) error {
	for {
		found, err := c.readCrowd(group, 0)
		if err != nil || found.next == 0 || found.placed >= found.capacity {
			return err
		}
		c.Each(grantPlace, nil, [][]any{{int64(found.next)}})
		message := state.AdmitMessage(found.next)
		c.addMessage(message)
		c.outcome.Admissions = append(c.outcome.Admissions, message)
	}
}
