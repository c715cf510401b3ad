package schedule

import (
	"cmp"
	"context"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// maxTriggerKeys is how many keys a schedule remembers. A repeat follows its lost reply closely.
const maxTriggerKeys = 32

// keyedTrigger is the slot of a trigger, under the hash of its key.
type keyedTrigger struct {
	Key  string `json:"key"`
	Time int64  `json:"time"`
}

// triggerOf returns the time of a key's slot, or 0.
func (row *scheduleRow) triggerOf(key string) int64 {
	for _, trigger := range slices.Backward(row.Triggers) {
		if trigger.Key == state.EntryID(key) {
			return trigger.Time
		}
	}
	return 0
}

func (row *scheduleRow) rememberTrigger(key string) {
	if key != "" {
		row.Triggers = append(row.Triggers[max(len(row.Triggers)+1-maxTriggerKeys, 0):], keyedTrigger{state.EntryID(key), row.LastTrigger})
	}
}

// Trigger fires a slot of its own, now. With the key of a recent call it returns that one's execution instead.
// The slot's time is now, or else scheduledTime, which may be that of a slot that has fired.
func (s *Scheduler) Trigger(ctx context.Context, name, key string, scheduledTime int64) (*model.ScheduleExecution, error) {
	var x *execution
	err := s.editExisting(ctx, name, func(row *scheduleRow) (err error) {
		if at := row.triggerOf(key); at != 0 {
			if x, err = s.history.executionOf(ctx, name, slot{time: at}); err != nil || x.Stored() {
				return err
			}
		}
		// Its time is its own: after the last trigger's, and off the whole seconds at which crons have their slots.
		row.LastTrigger = max(s.host.Now(), row.LastTrigger+1)
		if row.LastTrigger%1000 == 0 {
			row.LastTrigger++
		}
		row.rememberTrigger(key)
		if x, err = s.history.executionOf(ctx, name, slot{time: row.LastTrigger, cron: row.Schedule.Crons()[0]}); err != nil {
			return err
		}
		x.ScheduledTime = cmp.Or(scheduledTime, x.ScheduledTime)
		if err := s.terminateOpenRun(ctx, row, x); err != nil {
			return err
		}
		return s.fire(ctx, row, x, row.Schedule.OverlapPolicy)
	})
	if err != nil {
		return nil, err
	}
	if s.maskExecutions(ctx, &x.ScheduleExecution) != nil { // the slot has fired, so an error must not invite a second one
		x.StartWorkflowRequest = nil
	}
	return &x.ScheduleExecution, nil
}
