package calendar

import "time"

// nextByWallClock returns the first slot after an instant, or the zero time, for a cron with fixed hours.
// It counts on a clock that never changes, so a time is one slot however often the zone's clocks show it.
func (c Calendar) nextByWallClock(after time.Time) time.Time {
	_, offset := after.In(c.zone).Zone()
	wall := after.UTC().Add(time.Duration(offset) * time.Second)
	for {
		if wall = c.spec.Next(wall); wall.IsZero() {
			return wall
		}
		if slot := firstShowing(wall, c.zone); slot.After(after) {
			return slot
		}
	}
}

// firstShowing returns when a zone's clocks first reach or pass a reading, which is given as a time in UTC.
func firstShowing(wall time.Time, zone *time.Location) time.Time {
	const widestOffset = 24 * time.Hour
	for from := wall.Add(-widestOffset).In(zone); ; {
		_, offset := from.Zone()
		_, until := from.ZoneBounds()
		instant := wall.Add(-time.Duration(offset) * time.Second)
		switch {
		case instant.Before(from): // the clocks have jumped over it
			return from
		case instant.Before(until), !until.After(from):
			return instant
		}
		from = until
	}
}
