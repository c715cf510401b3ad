package schedule

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/etag"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/extension"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// Save creates or replaces a schedule, and returns it as stored. A masked field that is saved as it was shown keeps its stored value.
// It fails with fault.ErrChanged if a guard does not hold.
func (s *Scheduler) Save(ctx context.Context, given *model.Schedule, guards ...state.EntryWrite) (*model.Schedule, error) {
	return s.save(ctx, given, func(*model.StartWorkflowRequest) error { return nil }, guards...)
}

// commitUnder leaves it to the caller to read again if there are guards, since only it can renew those.
func (s *Scheduler) commitUnder(guards []state.EntryWrite, row *scheduleRow) error {
	err := s.host.CommitEntries(append([]state.EntryWrite{row.write()}, guards...)...)
	if len(guards) > 0 && errors.Is(err, store.ErrEntry) {
		return fault.New(fault.ErrChanged, "the schedule %.200q, or what it is made from, has been changed since it was read", row.Schedule.Name)
	}
	return err
}

// save keeps the extensions that the request does not name. mayStart judges a start request that has gained some,
// or an operator could send a run of their own choice to an admin's callbacks.
func (s *Scheduler) save(ctx context.Context, sent *model.Schedule, mayStart func(*model.StartWorkflowRequest) error, guards ...state.EntryWrite) (saved *model.Schedule, err error) {
	if len(validate.Name("name", sent.Name)) > 0 { // no row can be looked up by it
		return nil, s.host.Catalog.ValidateSchedule(ctx, sent)
	}
	err = s.edit(ctx, s.table.Ref(sent.Name), func(row *scheduleRow) error {
		given, vetted := sent, true
		if row.exists() {
			given = extension.Keep(sent, row.Schedule, extension.Written(ctx, 0))
		}
		if err := s.host.Catalog.ValidateSchedule(ctx, given); err != nil {
			return err
		}
		if given.StartWorkflowRequest != sent.StartWorkflowRequest {
			if err := mayStart(new(*given.StartWorkflowRequest)); err != nil {
				return err
			}
			vetted = row.Vetted
		}
		if err := etag.Check(ctx, "schedule", given.Name, row.etag()); err != nil {
			return err
		}
		if row.Deleted != 0 && row.Queued > 0 {
			return cmp.Or(s.serveQueue(ctx, row), errAgain) // a deleted schedule's slots are not the new one's
		}
		now, schedule := s.host.Now(), given.WithZones()
		if schedule.StartWorkflowRequest, err = s.unmasked(ctx, *given.StartWorkflowRequest, row); err != nil {
			return err
		}
		schedule.CreateTime, schedule.UpdatedTime, schedule.NextRunTime = now, row.editTime(now), 0
		// A deploy that saves a schedule again while a slot is due must not cost that slot.
		keepsCrons := row.exists() && sameCrons(row.Schedule, schedule)
		keepsSlots := keepsCrons && row.Schedule.Paused == schedule.Paused
		if row.exists() {
			schedule.CreateTime = row.Schedule.CreateTime
		}
		if !keepsCrons {
			row.CronsSince = now
		}
		row.Schedule, row.Deleted, row.Vetted = schedule, 0, vetted
		if !keepsSlots {
			if err := row.countFrom(now); err != nil {
				return err
			}
		}
		saved = row.shown()
		return s.commitUnder(guards, row)
	})
	if err != nil {
		return nil, err
	}
	return saved, s.maskSchedules(ctx, saved)
}

func sameCrons(a, b *model.Schedule) bool {
	return slices.Equal(a.Crons(), b.Crons()) && a.ScheduleStartTime == b.ScheduleStartTime && a.ScheduleEndTime == b.ScheduleEndTime
}

// Get returns the schedule with a name.
func (s *Scheduler) Get(ctx context.Context, name string) (*model.Schedule, error) {
	row, err := s.existing(ctx, name)
	if err != nil {
		return nil, err
	}
	shown := row.shown()
	return shown, s.maskSchedules(ctx, shown)
}

func (row *scheduleRow) etag() string {
	if !row.exists() {
		return etag.Absent
	}
	return etag.Of(row.Schedule.UpdatedTime)
}

// editTime is later than that of every earlier edit, since it is also the ETag.
func (row *scheduleRow) editTime(now int64) int64 {
	if row.Schedule == nil {
		return now
	}
	return max(now, row.Schedule.UpdatedTime+1)
}

// Delete succeeds if there is no such schedule. The schedule's runs go on, and its queued slots are skipped in the background.
// The guards are as for Save.
func (s *Scheduler) Delete(ctx context.Context, name string, guards ...state.EntryWrite) error {
	err := s.edit(ctx, s.table.Ref(name), func(row *scheduleRow) error {
		if err := etag.Check(ctx, "schedule", name, row.etag()); err != nil {
			return err
		}
		if !row.exists() {
			return nil
		}
		row.Deleted, row.CheckAt, row.Next = s.host.Now(), s.host.Now(), nil
		return s.commitUnder(guards, row)
	})
	return s.table.DeleteIfDamaged(err)
}

// Pause stops a schedule's cron.
func (s *Scheduler) Pause(ctx context.Context, name, reason string) error {
	return s.editExisting(ctx, name, func(row *scheduleRow) error { return s.setPaused(row, true, reason) })
}

// Resume reports a schedule that is not paused as not found.
func (s *Scheduler) Resume(ctx context.Context, name string) error {
	return s.editExisting(ctx, name, func(row *scheduleRow) error {
		if !row.Schedule.Paused {
			return fault.NotFound("the schedule %.200s is not paused", name)
		}
		return s.setPaused(row, false, "")
	})
}

func (s *Scheduler) setPaused(row *scheduleRow, paused bool, reason string) error {
	now := s.host.Now()
	row.Schedule.Paused, row.Schedule.PausedReason, row.Schedule.UpdatedTime = paused, reason, row.editTime(now)
	if err := row.countFrom(now); err != nil {
		return err
	}
	return s.host.CommitEntries(row.write())
}
