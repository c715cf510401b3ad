package schedule

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/model"
)

// advance does one thing that is due for a schedule. If more is, the entry that it writes is due at once.
func (s *Scheduler) advance(ctx context.Context, ref state.EntryRef) error {
	return s.edit(ctx, ref, func(row *scheduleRow) error {
		now := s.host.Now()
		cron, slot := row.nextSlot()
		switch {
		case row.Schedule == nil:
			return nil
		case row.Queued > 0 && row.CheckAt <= now:
			return s.serveQueue(ctx, row)
		case row.Deleted != 0 && row.Deleted+keepMillis <= now:
			return s.host.CommitEntries(row.Deletion())
		case slot != 0 && slot <= now:
			return s.fireCron(ctx, row, cron)
		}
		if write := row.write(); write.Due != row.Entry.Due { // this node's clock is behind that of the one that took it
			return s.host.CommitEntries(write)
		}
		return nil
	})
}

func (s *Scheduler) fireCron(ctx context.Context, row *scheduleRow, cron int) error {
	paused, resumed, err := s.pauseState(ctx)
	if err != nil {
		return err
	}
	if paused {
		write := row.write()
		write.Due = row.CheckAt // resuming wakes it
		return s.host.CommitEntries(write)
	}
	calendars, err := calendarsOf(row.Schedule)
	if err != nil {
		return err
	}
	at := slot{time: row.Next[cron], cron: row.Schedule.Crons()[cron]}
	for _, earlier := range calendars[:cron] {
		if earlier.From(at.time, at.time) != 0 {
			at.ordinal++
		}
	}
	x, err := s.history.executionOf(ctx, row.Schedule.Name, at)
	if err != nil {
		return err
	}
	from := func(millis int64) int64 { return calendars[cron].From(millis, row.Schedule.ScheduleEndTime) }
	if _, missed := row.Gaps[cron]; missed {
		if err := s.skipMissed(row, cron, x, from); err != nil {
			return err
		}
		return errAgain
	}
	upSince, err := s.upSince(ctx, at.time)
	if err != nil {
		return err
	}
	moveOn := func() {
		row.Next[cron] = from(at.time + 1)
		if !row.Schedule.RunCatchupScheduleInstances {
			row.setGap(cron, gapAfter(at.time, upSince, resumed))
		}
	}
	if x.Stored() { // a backfill came first
		moveOn()
		return s.host.CommitEntries(row.write())
	}
	if err := s.terminateOpenRun(ctx, row, x); err != nil {
		return err
	}
	moveOn()
	return s.fire(ctx, row, x, row.Schedule.OverlapPolicy)
}

// checkMillis is how often a waiting queue looks at the open runs, since one that is removed announces no ending.
const checkMillis = 15_000

// quotaMillis is how often a queue looks for room under the namespace's quota.
const quotaMillis = 1000

// serveQueue starts the oldest queued slot, unless a run is open.
func (s *Scheduler) serveQueue(ctx context.Context, row *scheduleRow) error {
	now := s.host.Now()
	if row.Deleted == 0 && !row.waitsOnlyForQuota() {
		open, err := s.open.first(ctx, state.Labels{Topic: row.Schedule.Name})
		if err != nil {
			return err
		}
		if open != "" || now < row.Reserved {
			row.CheckAt = now + checkMillis
			return s.host.CommitEntries(row.write())
		}
	}
	if row.Deleted == 0 && row.OverQuota {
		if err := s.host.CheckQuota(ctx, 1, 0); engine.IsOverQuota(err) {
			row.CheckAt = now + quotaMillis
			return s.host.CommitEntries(row.write())
		} else if err != nil {
			return err
		}
	}
	x, err := s.history.table.Oldest(ctx, state.Labels{Subject: row.Schedule.Name})
	if err != nil {
		return err
	}
	if x == nil {
		row.Queued = 0
		return s.host.CommitEntries(row.write())
	}
	row.Queued, row.CheckAt = row.Queued-1, now
	if row.Deleted != 0 {
		return s.saveWithoutRun(row, x, model.ExecutionSkipped, "the schedule was deleted")
	}
	if err := x.prepare(row.Schedule, now); err != nil {
		return s.saveWithoutRun(row, x, model.ExecutionFailed, err.Error())
	}
	return s.start(ctx, row, x)
}
