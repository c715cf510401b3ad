package schedule

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/calendar"
	"github.com/attacca-engine/attacca/model"
)

const (
	maxBackfill = 1000
	maxPreview  = 5
)

// Trigger is TriggerOnce without a key.
func (s *Scheduler) Trigger(ctx context.Context, name string) (*model.ScheduleExecution, error) {
	return s.TriggerOnce(ctx, name, "")
}

// TriggerOnce implements service.Schedules.
func (s *Scheduler) TriggerOnce(ctx context.Context, name, key string) (*model.ScheduleExecution, error) {
	var x *execution
	err := s.withExisting(ctx, name, func(k *kept) (err error) {
		if at := k.triggerOf(key); at != 0 {
			if x, err = s.executionOf(ctx, name, slot{time: at}); err != nil || x.stored() {
				return err
			}
		}
		// Its time is its own: after the last trigger's, and off the whole seconds at which crons have their slots.
		if k.LastTrigger = max(s.now(), k.LastTrigger+1); k.LastTrigger%1000 == 0 {
			k.LastTrigger++
		}
		k.noteTrigger(key)
		if x, err = s.executionOf(ctx, name, slot{time: k.LastTrigger, cron: k.Schedule.Crons()[0]}); err != nil {
			return err
		}
		if err := s.makeRoom(ctx, k, x); err != nil {
			return err
		}
		return s.fire(ctx, k, x, k.Schedule.OverlapPolicy)
	})
	if err != nil {
		return nil, err
	}
	if s.maskExecutions(ctx, &x.ScheduleExecution) != nil { // the slot has fired, so an error must not invite a second one
		x.StartWorkflowRequest = nil
	}
	return &x.ScheduleExecution, nil
}

// Backfill implements service.Schedules. One that is cut short can be repeated.
func (s *Scheduler) Backfill(ctx context.Context, name string, request model.BackfillRequest) (fired []*model.ScheduleExecution, err error) {
	slots, err := s.slotsToBackfill(ctx, name, request)
	if err != nil {
		return nil, err
	}
	for _, at := range slots {
		var x *execution
		err := s.withExisting(ctx, name, func(k *kept) (err error) {
			if x, err = s.executionOf(ctx, name, at); err != nil {
				return err
			}
			if x.State == model.ExecutionExecuted || x.State == model.ExecutionQueued {
				x = nil
				return nil
			}
			if cmp.Or(k.Schedule.OverlapPolicy, model.OverlapAllow) == model.OverlapAllow {
				return s.fire(ctx, k, x, model.OverlapAllow)
			}
			return s.fire(ctx, k, x, model.OverlapQueue)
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
	k, err := s.load(ctx, refOf(name))
	switch now := s.now(); {
	case err != nil:
		return nil, err
	case !k.exists():
		return nil, noSuchSchedule(name)
	case request.From <= 0 || request.To <= 0:
		return nil, fault.Invalid("a backfill needs from and to, in epoch milliseconds")
	case request.From > request.To:
		return nil, fault.Invalid("from, %d, is after to, %d", request.From, request.To)
	case request.To > now:
		return nil, fault.Invalid("to, %d, is in the future: the time is %d", request.To, now)
	}
	calendars, err := calendarsOf(k.Schedule)
	if err != nil {
		return nil, err
	}
	sharing := map[int64]int{}
	for i, c := range calendars {
		for _, millis := range c.Between(request.From, request.To, maxBackfill+1-len(slots)) {
			slots = append(slots, slot{time: millis, ordinal: sharing[millis], cron: k.Schedule.Crons()[i]})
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
	return slots, s.refuseForgotten(ctx, k, slots)
}

// refuseForgotten fails if one of the slots may have had a run whose execution has expired.
func (s *Scheduler) refuseForgotten(ctx context.Context, k *kept, slots []slot) error {
	horizon := s.now() - keepMillis
	if k.FirstStart == 0 || k.FirstStart > horizon {
		return nil
	}
	for _, at := range slots {
		if at.time < k.Earliest || at.time > horizon {
			continue
		}
		x, err := s.executionOf(ctx, k.Schedule.Name, at)
		if err != nil {
			return err
		}
		if !x.stored() {
			return fault.Invalid(`the slot %s may have run already, since executions are kept for only %d days: add "force": true to fire it anyway`,
				time.UnixMilli(at.time).UTC().Format(time.RFC3339), keepDays)
		}
	}
	return nil
}

// Preview implements service.Schedules.
func (s *Scheduler) Preview(expression, zoneID string, start, end int64, limit int) ([]int64, error) {
	zone, err := calendar.Zone(zoneID)
	if err != nil {
		return nil, err
	}
	parsed, err := calendar.Parse(expression, zone)
	if err != nil {
		return nil, err
	}
	return parsed.Between(max(s.now()+1, start), end, min(limit, maxPreview)), nil
}
