package schedule

import (
	"cmp"
	"context"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/etag"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// Save implements service.Schedules. A masked field that is saved as it was shown keeps its stored value.
func (s *Scheduler) Save(ctx context.Context, given *model.Schedule) (saved *model.Schedule, err error) {
	if err := s.host.Catalog.ValidateSchedule(ctx, given); err != nil {
		return nil, err
	}
	err = s.withSchedule(ctx, refOf(given.Name), func(k *kept) error {
		if err := etag.Check(ctx, "schedule", given.Name, k.etag()); err != nil {
			return err
		}
		if k.Deleted != 0 && k.Queued > 0 {
			return cmp.Or(s.serveQueue(ctx, k), errAgain) // a deleted schedule's slots are not the new one's
		}
		now, schedule := s.now(), given.WithZones()
		if schedule.StartWorkflowRequest, err = s.unmasked(ctx, *given.StartWorkflowRequest, k); err != nil {
			return err
		}
		schedule.CreateTime, schedule.UpdatedTime, schedule.NextRunTime = now, k.editTime(now), 0
		// A deploy that saves a schedule again while a slot is due must not cost that slot.
		keepsCrons := k.exists() && sameCrons(k.Schedule, schedule)
		keepsSlots := keepsCrons && k.Schedule.Paused == schedule.Paused
		if k.exists() {
			schedule.CreateTime = k.Schedule.CreateTime
		}
		if !keepsCrons {
			k.CronsSince = now
		}
		k.Schedule, k.Deleted, k.Vetted = schedule, 0, true
		if !keepsSlots {
			if err := k.countFrom(now); err != nil {
				return err
			}
		}
		saved = k.shown()
		return s.record(k.write())
	})
	if err != nil {
		return nil, err
	}
	return saved, s.maskSchedules(ctx, saved)
}

func sameCrons(a, b *model.Schedule) bool {
	return slices.Equal(a.Crons(), b.Crons()) && a.ScheduleStartTime == b.ScheduleStartTime && a.ScheduleEndTime == b.ScheduleEndTime
}

// Get implements service.Schedules.
func (s *Scheduler) Get(ctx context.Context, name string) (*model.Schedule, error) {
	k, err := s.load(ctx, refOf(name))
	if err != nil {
		return nil, err
	}
	if !k.exists() {
		return nil, noSuchSchedule(name)
	}
	shown := k.shown()
	return shown, s.maskSchedules(ctx, shown)
}

// ETag implements service.Schedules.
func (s *Scheduler) ETag(ctx context.Context, name string) (string, error) {
	k, err := s.load(ctx, refOf(name))
	if err != nil {
		return "", err
	}
	return k.etag(), nil
}

func (k *kept) etag() string {
	if !k.exists() {
		return etag.Absent
	}
	return etag.Of(k.Schedule.UpdatedTime)
}

// editTime is later than that of every earlier edit, since it is also the ETag.
func (k *kept) editTime(now int64) int64 {
	if k.Schedule == nil {
		return now
	}
	return max(now, k.Schedule.UpdatedTime+1)
}

// Delete implements service.Schedules. The schedule's runs go on, and its queued slots are skipped in the background.
func (s *Scheduler) Delete(ctx context.Context, name string) error {
	err := s.withSchedule(ctx, refOf(name), func(k *kept) error {
		if err := etag.Check(ctx, "schedule", name, k.etag()); err != nil {
			return err
		}
		if !k.exists() {
			return nil
		}
		k.Deleted, k.Look, k.Next = s.now(), s.now(), nil
		return s.record(k.write())
	})
	return entries.DeleteIfDamaged(err, s.host.CommitEntries)
}

// Pause implements service.Schedules.
func (s *Scheduler) Pause(ctx context.Context, name, reason string) error {
	return s.withExisting(ctx, name, func(k *kept) error { return s.setPaused(k, true, reason) })
}

// Resume implements service.Schedules.
func (s *Scheduler) Resume(ctx context.Context, name string) error {
	return s.withExisting(ctx, name, func(k *kept) error {
		if !k.Schedule.Paused {
			return fault.NotFound("the schedule %.200s is not paused", name)
		}
		return s.setPaused(k, false, "")
	})
}

func (s *Scheduler) setPaused(k *kept, paused bool, reason string) error {
	now := s.now()
	k.Schedule.Paused, k.Schedule.PausedReason, k.Schedule.UpdatedTime = paused, reason, k.editTime(now)
	if err := k.countFrom(now); err != nil {
		return err
	}
	return s.record(k.write())
}
