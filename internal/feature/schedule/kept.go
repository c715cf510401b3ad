package schedule

import (
	"context"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/calendar"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// live labels the entries of schedules that have not been deleted.
const live = "live"

// kept is a schedule's entry. It outlasts the schedule, so that one saved under the same name continues its versions.
type kept struct {
	entry state.Entry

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
	// Queued counts the QUEUED executions, and Look is when to see whether the oldest can start.
	Queued int   `json:"queued,omitzero"`
	Look   int64 `json:"look,omitzero"`
	// Reserved is until when the queue leaves the place of terminated runs to the slot that replaces them.
	Reserved    int64 `json:"reserved,omitzero"`
	LastTrigger int64 `json:"lastTrigger,omitzero"`
	// Triggers are the latest that came with a key, oldest first.
	Triggers []keyedTrigger `json:"triggers,omitempty"`
	// FirstStart is when the first run was started, and Earliest the earliest slot that has had one.
	FirstStart int64 `json:"firstStart,omitzero"`
	Earliest   int64 `json:"earliest,omitzero"`
}

func refOf(name string) state.EntryRef {
	return state.EntryRef{Kind: schedules, ID: state.EntryID(name)}
}

func (s *Scheduler) load(ctx context.Context, ref state.EntryRef) (*kept, error) {
	entry, err := s.host.Store.Entry(ctx, ref)
	if err != nil {
		return nil, err
	}
	return keptIn(entry)
}

func keptIn(entry *state.Entry) (*kept, error) {
	k := &kept{entry: *entry}
	if entry.Version == 0 {
		return k, nil
	}
	return k, entries.Decode(entry, k)
}

func (k *kept) exists() bool { return k.Schedule != nil && k.Deleted == 0 }

func noSuchSchedule(name string) error { return fault.NotFound("no such schedule: %.200s", name) }

// withExisting is withSchedule for a schedule that must exist.
func (s *Scheduler) withExisting(ctx context.Context, name string, act func(*kept) error) error {
	return s.withSchedule(ctx, refOf(name), func(k *kept) error {
		if !k.exists() {
			return noSuchSchedule(name)
		}
		return act(k)
	})
}

// write stores k over the entry as it was read.
func (k *kept) write() state.EntryWrite {
	if k.Queued == 0 {
		k.Look = 0
	}
	if k.Deleted != 0 && k.Queued == 0 { // its runs' input need not outlast it
		bare := *k.Schedule
		bare.StartWorkflowRequest = &model.StartWorkflowRequest{Name: bare.StartWorkflowRequest.Name}
		k.Schedule = &bare
	}
	write := state.EntryWrite{Entry: k.entry}
	write.Body, write.Time = entries.Encode(k), k.Schedule.CreateTime
	if k.Deleted != 0 {
		write.Due = sooner(k.Look, k.Deleted+keepMillis)
		return write
	}
	_, slot := k.nextSlot()
	write.Due, write.Labels.Status = sooner(k.Look, slot), live
	return write
}

// nextSlot returns the earliest slot, or 0, and the cron that it belongs to.
func (k *kept) nextSlot() (cron int, slot int64) {
	for i, next := range k.Next {
		if sooner(slot, next) != slot {
			cron, slot = i, next
		}
	}
	return cron, slot
}

// countFrom points each cron at its first slot after now.
func (k *kept) countFrom(now int64) error {
	k.Next, k.Gaps = nil, nil
	if k.Schedule.Paused {
		return nil
	}
	calendars, err := calendarsOf(k.Schedule)
	for _, c := range calendars {
		k.Next = append(k.Next, c.From(max(now+1, k.Schedule.ScheduleStartTime), k.Schedule.ScheduleEndTime))
	}
	return err
}

// shown returns the schedule as clients see it.
func (k *kept) shown() *model.Schedule {
	schedule := *k.Schedule
	_, schedule.NextRunTime = k.nextSlot()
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
