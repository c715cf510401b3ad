package schedule

import (
	"cmp"
	"context"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/calendar"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// live labels the entries of schedules that have not been deleted.
const live = "live"

// scheduleRow is a schedule's entry. It outlasts the schedule, so that one saved under the same name continues its versions.
type scheduleRow struct {
	entries.Row

	// Schedule is nil if there never was one.
	Schedule *model.Schedule `json:"schedule"`
	Deleted  int64           `json:"deleted,omitzero"`
	// Vetted is as in state.Run.
	Vetted bool `json:"vetted,omitzero"`
	// CronsSince is when the crons or their bounds were last changed.
	CronsSince int64 `json:"cronsSince,omitzero"`
	// Next holds the next slot of each cron, or 0 if it has no more. It is empty while the schedule is paused.
	Next []int64 `json:"next,omitempty"`
	// Gaps holds, by cron, the downtime whose slots are yet to be recorded.
	Gaps map[int]gap `json:"gaps,omitempty"`
	// Queued counts the QUEUED executions, and CheckAt is when to see whether the oldest can start.
	Queued  int   `json:"queued,omitzero"`
	CheckAt int64 `json:"look,omitzero"`
	// OverQuota is true from when a quota has queued a slot until the queue is empty.
	OverQuota bool `json:"overQuota,omitzero"`
	// Reserved is until when the queue waits for the slot that has terminated runs to replace them.
	Reserved    int64 `json:"reserved,omitzero"`
	LastTrigger int64 `json:"lastTrigger,omitzero"`
	// Triggers are the latest that came with a key, oldest first.
	Triggers []keyedTrigger `json:"triggers,omitempty"`
	// FirstStart is when the first run was started, and Earliest the earliest slot that has had one.
	FirstStart int64 `json:"firstStart,omitzero"`
	Earliest   int64 `json:"earliest,omitzero"`
}

func (row *scheduleRow) exists() bool { return row.Schedule != nil && row.Deleted == 0 }

// waitsOnlyForQuota is true of the queue of a schedule whose runs may overlap.
func (row *scheduleRow) waitsOnlyForQuota() bool {
	return row.OverQuota && cmp.Or(row.Schedule.OverlapPolicy, model.OverlapAllow) == model.OverlapAllow
}

func noSuchSchedule(name string) error { return fault.NotFound("no such schedule: %.200s", name) }

func (s *Scheduler) existing(ctx context.Context, name string) (*scheduleRow, error) {
	row, err := s.table.Load(ctx, s.table.Ref(name))
	if err == nil && !row.exists() {
		return nil, noSuchSchedule(name)
	}
	return row, err
}

// editExisting is edit for a schedule that must exist.
func (s *Scheduler) editExisting(ctx context.Context, name string, act func(*scheduleRow) error) error {
	return s.edit(ctx, s.table.Ref(name), func(row *scheduleRow) error {
		if !row.exists() {
			return noSuchSchedule(name)
		}
		return act(row)
	})
}

// write stores the row over the entry as it was read.
func (row *scheduleRow) write() state.EntryWrite {
	if row.Queued == 0 {
		row.CheckAt, row.OverQuota = 0, false
	}
	if row.Deleted != 0 && row.Queued == 0 { // its runs' input need not outlast it
		bare := *row.Schedule
		bare.StartWorkflowRequest = &model.StartWorkflowRequest{Name: bare.StartWorkflowRequest.Name}
		row.Schedule = &bare
	}
	write := state.EntryWrite{Entry: row.Entry}
	write.Body, write.Time = entries.Encode(row), row.Schedule.CreateTime
	if row.Deleted != 0 {
		write.Due = sooner(row.CheckAt, row.Deleted+keepMillis)
		return write
	}
	_, slot := row.nextSlot()
	write.Due, write.Labels.Status = sooner(row.CheckAt, slot), live
	return write
}

// nextSlot returns the earliest slot, or 0, and the cron that it belongs to.
func (row *scheduleRow) nextSlot() (cron int, slot int64) {
	for i, next := range row.Next {
		if sooner(slot, next) != slot {
			cron, slot = i, next
		}
	}
	return cron, slot
}

// countFrom points each cron at its first slot after now.
func (row *scheduleRow) countFrom(now int64) error {
	row.Next, row.Gaps = nil, nil
	if row.Schedule.Paused {
		return nil
	}
	calendars, err := calendarsOf(row.Schedule)
	for _, c := range calendars {
		row.Next = append(row.Next, c.From(max(now+1, row.Schedule.ScheduleStartTime), row.Schedule.ScheduleEndTime))
	}
	return err
}

// shown returns the schedule as clients see it.
func (row *scheduleRow) shown() *model.Schedule {
	schedule := *row.Schedule
	_, schedule.NextRunTime = row.nextSlot()
	return &schedule
}

func calendarsOf(schedule *model.Schedule) (calendars []calendar.Calendar, err error) {
	for _, cron := range schedule.Crons() {
		zone, err := calendar.Zone(cron.ZoneID)
		if err != nil {
			return nil, err
		}
		parsed, err := calendar.Parse(cron.CronExpression, zone)
		if err != nil {
			return nil, err
		}
		calendars = append(calendars, parsed)
	}
	return calendars, nil
}

// sooner ignores a time of 0.
func sooner(a, b int64) int64 {
	if a == 0 || b != 0 && b < a {
		return b
	}
	return a
}
