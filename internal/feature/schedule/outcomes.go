package schedule

import (
	"context"

	"github.com/attacca-engine/attacca/model"
)

// Outcome is what became of a slot that a schedule's crons call for, whether or not it was paused.
type Outcome struct {
	Slot int64
	// Started is when it started its run, or 0. Reason then says why it has none.
	Started int64
	Reason  string
}

// Outcomes says what became of up to limit slots that lie after one time and up to another, and returns the slot that follows them, or 0.
// It knows only the slots since the schedule's crons and bounds were last changed.
func (s *Scheduler) Outcomes(ctx context.Context, name string, after, upTo int64, limit int) (slots []Outcome, next int64, err error) {
	row, err := s.existing(ctx, name)
	if err != nil {
		return nil, 0, err
	}
	calendars, err := calendarsOf(row.Schedule)
	if err != nil {
		return nil, 0, err
	}
	from := max(after+1, row.Schedule.CreateTime+1, row.CronsSince+1, row.Schedule.ScheduleStartTime)
	for ; ; from = next + 1 {
		next = 0
		for _, c := range calendars {
			next = sooner(next, c.From(from, row.Schedule.ScheduleEndTime))
		}
		if next == 0 || next > upTo || len(slots) == limit {
			return slots, next, nil
		}
		outcome, err := s.outcomeOf(ctx, row, next)
		if err != nil {
			return nil, 0, err
		}
		slots = append(slots, outcome)
	}
}

func (s *Scheduler) outcomeOf(ctx context.Context, row *scheduleRow, at int64) (Outcome, error) {
	x, err := s.history.executionOf(ctx, row.Schedule.Name, slot{time: at})
	if err != nil {
		return Outcome{}, err
	}
	outcome := Outcome{Slot: at}
	switch {
	case x.State == model.ExecutionExecuted:
		outcome.Started = x.ExecutionTime
	case x.State == model.ExecutionQueued:
		outcome.Reason = "it is queued behind an open run"
	case x.State == model.ExecutionSkipped:
		outcome.Reason = "it was skipped, because " + x.Reason
	case x.Stored():
		outcome.Reason = "its start failed: " + x.Reason
	case row.Schedule.Paused:
		outcome.Reason = "the schedule is paused"
	default:
		outcome.Reason = "no server was running, or the schedule or the scheduler was paused"
	}
	return outcome, nil
}
