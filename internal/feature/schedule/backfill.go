package schedule

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

const maxBackfill = 1000

// Backfill fires the past slots that have neither run nor been queued, in order. One that is cut short can be repeated.
func (s *Scheduler) Backfill(ctx context.Context, name string, request model.BackfillRequest) (fired []*model.ScheduleExecution, err error) {
	slots, err := s.slotsToBackfill(ctx, name, request)
	if err != nil {
		return nil, err
	}
	for _, at := range slots {
		var x *execution
		err := s.editExisting(ctx, name, func(row *scheduleRow) (err error) {
			if x, err = s.history.executionOf(ctx, name, at); err != nil {
				return err
			}
			if x.State == model.ExecutionExecuted || x.State == model.ExecutionQueued {
				x = nil
				return nil
			}
			if cmp.Or(row.Schedule.OverlapPolicy, model.OverlapAllow) == model.OverlapAllow {
				return s.fire(ctx, row, x, model.OverlapAllow)
			}
			return s.fire(ctx, row, x, model.OverlapQueue)
		})
		if err != nil {
			return nil, err
		}
		if x != nil {
			fired = append(fired, &x.ScheduleExecution)
		}
	}
	return fired, s.maskExecutions(ctx, fired...)
}

func (s *Scheduler) slotsToBackfill(ctx context.Context, name string, request model.BackfillRequest) (slots []slot, err error) {
	row, err := s.existing(ctx, name)
	switch now := s.host.Now(); {
	case err != nil:
		return nil, err
	case request.From <= 0 || request.To <= 0:
		return nil, fault.Invalid("a backfill needs from and to, in epoch milliseconds")
	case request.From > request.To:
		return nil, fault.Invalid("from, %d, is after to, %d", request.From, request.To)
	case request.To > now:
		return nil, fault.Invalid("to, %d, is in the future: the time is %d", request.To, now)
	}
	calendars, err := calendarsOf(row.Schedule)
	if err != nil {
		return nil, err
	}
	sharing := map[int64]int{}
	for i, c := range calendars {
		for _, millis := range c.Between(request.From, request.To, maxBackfill+1-len(slots)) {
			slots = append(slots, slot{time: millis, ordinal: sharing[millis], cron: row.Schedule.Crons()[i]})
			sharing[millis]++
		}
	}
	if len(slots) > maxBackfill {
		return nil, fault.Invalid("the range holds more than %d slots: backfill it in parts", maxBackfill)
	}
	slices.SortStableFunc(slots, func(a, b slot) int { return cmp.Compare(a.time, b.time) })
	if request.Force {
		return slots, nil
	}
	return slots, s.refuseForgotten(ctx, row, slots)
}

// refuseForgotten fails if one of the slots may have had a run whose execution has expired.
func (s *Scheduler) refuseForgotten(ctx context.Context, row *scheduleRow, slots []slot) error {
	horizon := s.host.Now() - keepMillis
	if row.FirstStart == 0 || row.FirstStart > horizon {
		return nil
	}
	for _, at := range slots {
		if at.time < row.Earliest || at.time > horizon {
			continue
		}
		x, err := s.history.executionOf(ctx, row.Schedule.Name, at)
		if err != nil {
			return err
		}
		if !x.Stored() {
			return fault.Invalid(`the slot %s may have run already, since executions are kept for only %d days: add "force": true to fire it anyway`,
				time.UnixMilli(at.time).UTC().Format(time.RFC3339), keepDays)
		}
	}
	return nil
}
