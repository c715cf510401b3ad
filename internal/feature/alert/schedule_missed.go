package alert

import (
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

// checkSchedule raises each slot that has started no run in time, and once that there is no such schedule.
func (e *evaluation) checkSchedule(row *ruleRow) (next int64, err error) {
	name := row.Rule.ScheduleName
	raise := func(slot int64, reason, message string) error {
		return e.raise(row, draft{Alert: model.Alert{
			Message: message, Reason: reason, Link: e.ConsoleURL + "/schedules", ScheduleName: name, ScheduledTime: slot,
		}})
	}
	slots, following, err := e.Scheduler.Outcomes(e.ctx, name, max(row.Cursor, row.Since), e.now-row.millis(), pageSize)
	absent := errors.Is(err, fault.ErrNotFound)
	if absent && !row.Firing && e.now >= row.Since+row.millis() {
		row.Firing, err = true, raise(0, "there is no such schedule", "the schedule "+name+" does not exist")
	} else if absent {
		err = nil
	}
	if err != nil || absent {
		return e.soon(row, e.now+recheckMillis), err
	}
	row.Firing = false
	for _, slot := range slots {
		row.Cursor = slot.Slot
		if slot.Started > slot.Slot+row.millis() {
			slot.Reason = fmt.Sprintf("it started %s late", span(slot.Started-slot.Slot))
		}
		if slot.Reason == "" {
			continue
		}
		if err := raise(slot.Slot, slot.Reason, fmt.Sprintf("the schedule %s missed %s: %s", name, instant(slot.Slot, nil), slot.Reason)); err != nil {
			return 0, err
		}
	}
	if next = e.soon(row, e.now+recheckMillis); following != 0 {
		next = min(next, following+row.millis())
	}
	return next, nil
}
