package schedule

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// advance does one thing that is due for a schedule. If more is, the entry that it writes is due at once.
func (s *Scheduler) advance(ctx context.Context, ref state.EntryRef) error {
	return s.withSchedule(ctx, ref, func(k *kept) error {
		now := s.now()
		cron, slot := k.nextSlot()
		switch {
		case k.Schedule == nil:
			return nil
		case k.Queued > 0 && k.Look <= now:
			return s.serveQueue(ctx, k)
		case k.Deleted != 0 && k.Deleted+keepMillis <= now:
			return s.record(state.EntryWrite{Entry: k.entry, Delete: true})
		case slot != 0 && slot <= now:
			return s.fireCron(ctx, k, cron)
		}
		if write := k.write(); write.Due != k.entry.Due { // this node's clock is behind that of the one that took it
			return s.record(write)
		}
		return nil
	})
}

func (s *Scheduler) fireCron(ctx context.Context, k *kept, cron int) error {
	halted, resumed, err := s.halted(ctx)
	if err != nil {
		return err
	}
	if halted {
		write := k.write()
		write.Due = k.Look // resuming wakes it
		return s.record(write)
	}
	calendars, err := calendarsOf(k.Schedule)
	if err != nil {
		return err
	}
	at := slot{time: k.Next[cron], cron: k.Schedule.Crons()[cron]}
	for _, earlier := range calendars[:cron] {
		if earlier.From(at.time, at.time) != 0 {
			at.ordinal++
		}
	}
	x, err := s.executionOf(ctx, k.Schedule.Name, at)
	if err != nil {
		return err
	}
	from := func(millis int64) int64 { return calendars[cron].From(millis, k.Schedule.ScheduleEndTime) }
	if _, missed := k.Gaps[cron]; missed {
		if err := s.skipMissed(k, cron, x, from); err != nil {
			return err
		}
		return errAgain
	}
	upSince, err := s.upSince(ctx, at.time)
	if err != nil {
		return err
	}
	moveOn := func() {
		k.Next[cron] = from(at.time + 1)
		if !k.Schedule.RunCatchupScheduleInstances {
			k.setGap(cron, gapAfter(at.time, upSince, resumed))
		}
	}
	if x.stored() { // a backfill came first
		moveOn()
		return s.record(k.write())
	}
	if err := s.makeRoom(ctx, k, x); err != nil {
		return err
	}
	moveOn()
	return s.fire(ctx, k, x, k.Schedule.OverlapPolicy)
}

// lookMillis is how often a waiting queue looks at the open runs, since one that is removed announces no ending.
const lookMillis = 15_000

// serveQueue starts the oldest queued slot, unless a run is open.
func (s *Scheduler) serveQueue(ctx context.Context, k *kept) error {
	now := s.now()
	if k.Deleted == 0 {
		open, err := s.openRun(ctx, k.Schedule.Name)
		if err != nil {
			return err
		}
		if open != "" || now < k.Reserved {
			k.Look = now + lookMillis
			return s.record(k.write())
		}
	}
	x, err := s.oldestQueued(ctx, k.Schedule.Name)
	if err != nil {
		return err
	}
	if x == nil {
		k.Queued = 0
		return s.record(k.write())
	}
	k.Queued, k.Look = k.Queued-1, now
	if k.Deleted != 0 {
		return s.settle(k, x, model.ExecutionSkipped, "the schedule was deleted")
	}
	return s.fire(ctx, k, x, model.OverlapAllow)
}
