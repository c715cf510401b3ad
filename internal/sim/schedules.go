package sim

import (
	"context"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

const (
	firedOnce = "a schedule's slot fires once"

	scheduleName = "tick"
	slotMillis   = 2000
)

// timetable is a world's one schedule, and what has come of it.
type timetable struct {
	schedule model.Schedule
	// started holds the run of each slot.
	started map[int64]string
	// triggers counts the keys that it was triggered with.
	triggers int
}

// isSlot is true of a time at which the cron fires.
func (t *timetable) isSlot(at int64) bool {
	return at%slotMillis == 0 && t.schedule.ScheduleStartTime <= at && at <= t.schedule.ScheduleEndTime
}

func (w *world) registerSchedule() {
	if !w.has(withSchedules) {
		return
	}
	w.timetable = timetable{started: map[int64]string{}, schedule: *decode(object{
		"name": scheduleName, "cronExpression": "*/2 * * * * *", "zoneId": "UTC", "runCatchupScheduleInstances": w.chance(0.5),
		"overlapPolicy":     oneOf(w.random, model.OverlapAllow, model.OverlapSkip, model.OverlapQueue, model.OverlapReplace),
		"scheduleStartTime": w.now + 1000, "scheduleEndTime": w.now + w.chaosMillis,
		"startWorkflowRequest": object{"name": w.library.workflows[0].name, "input": object{"pick": "a", "task": taskTypes[0], "pad": ""}},
	}, new(model.Schedule))}
	w.saveSchedule()
}

func (w *world) saveSchedule() {
	w.mustAsk("save the schedule", func(ctx context.Context, n *node) error {
		_, err := n.scheduler.Save(ctx, decode(w.timetable.schedule, new(model.Schedule)))
		return err
	})
}

// tendSchedule deploys the schedule again, backfills and triggers it, and pauses the scheduler for a while.
func (w *world) tendSchedule() {
	w.sleep(w.between(500, 4000))
	t := &w.timetable
	switch way := w.IntN(4); {
	case w.recovering:
	case way == 0:
		w.saveSchedule()
	case way == 1:
		past := model.BackfillRequest{From: t.schedule.ScheduleStartTime, To: min(w.now-clockSlack, t.schedule.ScheduleEndTime)}
		_ = w.ask("backfill", func(ctx context.Context, n *node) error {
			fired, err := n.scheduler.Backfill(ctx, scheduleName, past)
			w.tally["backfilled slot"] += len(fired)
			return err
		})
	case way == 2:
		t.triggers++
		key := fmt.Sprint("trigger", t.triggers)
		for range w.between(1, 2) {
			w.mustAsk(key, func(ctx context.Context, n *node) error {
				_, err := n.scheduler.Trigger(ctx, scheduleName, key, 0)
				return err
			})
		}
	default:
		w.mustAsk("pause the scheduler", func(ctx context.Context, n *node) error { return n.scheduler.SetPausedAll(ctx, true) })
		w.sleep(w.between(0, 5000))
		w.mustAsk("resume the scheduler", func(ctx context.Context, n *node) error { return n.scheduler.SetPausedAll(ctx, false) })
	}
}

// firesOnce holds that a slot starts one run, not before its time, and beside no other unless the schedule allows that.
func firesOnce(w *world, r *run, change *state.Change) error {
	if r != nil || change.After.Origin.Schedule != scheduleName {
		return nil
	}
	t, slot := &w.timetable, int64(numberIn(change.After.Input.Data, "_scheduledTime"))
	switch {
	case t.started[slot] != "":
		return fmt.Errorf("the slot %d starts a second run", slot)
	case slot > w.now+clockSlack:
		return fmt.Errorf("the slot %d fires at %d", slot, w.now)
	}
	t.started[slot] = change.After.ID
	w.tally["slot under "+string(t.schedule.OverlapPolicy)]++
	for _, other := range w.oracle.runs {
		if other.Origin.Schedule == scheduleName && other.open() && other.Generation == 0 && t.schedule.OverlapPolicy != model.OverlapAllow {
			return fmt.Errorf("the slot %d starts a run beside %s, under %s", slot, other.label, t.schedule.OverlapPolicy)
		}
	}
	return nil
}

func (w *world) executions() []model.ScheduleExecution {
	return slice.Map(w.entries.of("schedule-execution"), func(write state.EntryWrite) model.ScheduleExecution {
		return parse[model.ScheduleExecution](write.Body)
	})
}

// slotsAreOwed wants one record of each slot and each trigger, which names its run if it has one.
func slotsAreOwed(w *world) error {
	if !w.has(withSchedules) {
		return nil
	}
	t, executions, triggered := &w.timetable, w.executions(), 0
	for _, x := range executions {
		if x.State == model.ExecutionQueued || x.WorkflowID != t.started[x.ScheduledTime] {
			return fmt.Errorf("the slot %d is %s with the run %q, and has started %q", x.ScheduledTime, x.State, x.WorkflowID, t.started[x.ScheduledTime])
		}
		if !t.isSlot(x.ScheduledTime) {
			triggered++
		}
	}
	for at := t.schedule.ScheduleEndTime / slotMillis * slotMillis; t.isSlot(at); at -= slotMillis {
		if !slices.ContainsFunc(executions, func(x model.ScheduleExecution) bool { return x.ScheduledTime == at }) {
			return fmt.Errorf("the slot %d has no record", at)
		}
	}
	if triggered != t.triggers {
		return fmt.Errorf("%d triggers have left %d records", t.triggers, triggered)
	}
	return nil
}
