package schedule

import (
	"context"

	"github.com/attacca-engine/attacca/model"
)

// Expected is a slot that a schedule's crons call for, whether or not it was paused.
type Expected struct {
	Slot int64
	// Started is when it started its run, or 0. Reason then says why it has none.
	Started int64
	Reason  string
}

// Audit says what became of up to limit slots that lie after one time and up to another, and returns the slot that follows them, or 0.
// It knows only the slots since the schedule's crons and bounds were last changed.
func (s *Scheduler) Audit(ctx context.Context, name string, after, upTo int64, limit int) (slots []Expected, next int64, err error) {
	k, err := s.load(ctx, refOf(name))
	if err != nil {
		return nil, 0, err
	}
	if !k.exists() {
		return nil, 0, noSuchSchedule(name)
	}
	calendars, err := calendarsOf(k.Schedule)
	if err != nil {
		return nil, 0, err
	}
	from := max(after+1, k.Schedule.CreateTime+1, k.CronsSince+1, k.Schedule.ScheduleStartTime)
	for ; ; from = next + 1 {
		next = 0
		for _, c := range calendars {
			next = sooner(next, c.From(from, k.Schedule.ScheduleEndTime))
		}
		if next == 0 || next > upTo || len(slots) == limit {
			return slots, next, nil
		}
		expected, err := s.outcome(ctx, k, next)
		if err != nil {
			return nil, 0, err
		}
		slots = append(slots, expected)
	}
}

func (s *Scheduler) outcome(ctx context.Context, k *kept, at int64) (Expected, error) {
	x, err := s.executionOf(ctx, k.Schedule.Name, slot{time: at})
	if err != nil {
		return Expected{}, err
	}
	expected := Expected{Slot: at}
	switch {
	case x.State == model.ExecutionExecuted:
		expected.Started = x.ExecutionTime
	case x.State == model.ExecutionQueued:
		expected.Reason = "it is queued behind an open run"
	case x.State == model.ExecutionSkipped:
		expected.Reason = "it was skipped, because " + x.Reason
	case x.stored():
		expected.Reason = "its start failed: " + x.Reason
	case k.Schedule.Paused:
		expected.Reason = "the schedule is paused"
	default:
		expected.Reason = "no server was running, or the schedule or the scheduler was paused"
	}
	return expected, nil
}
