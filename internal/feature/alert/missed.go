package alert

import (
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

// lookAtSchedule raises each slot that has started no run in time, and once that there is no such schedule.
func (t *turn) lookAtSchedule(w *watch) (next int64, err error) {
	name := w.Rule.ScheduleName
	raise := func(slot int64, reason, message string) error {
		return t.raise(w, finding{Alert: model.Alert{
			Message: message, Reason: reason, Link: t.ConsoleURL + "/schedules", ScheduleName: name, ScheduledTime: slot,
		}})
	}
	slots, following, err := t.Scheduler.Audit(t.ctx, name, max(w.Cursor, w.Since), t.now-w.millis(), pageSize)
	absent := errors.Is(err, fault.ErrNotFound)
	if absent && !w.Firing && t.now >= w.Since+w.millis() {
		w.Firing, err = true, raise(0, "there is no such schedule", "the schedule "+name+" does not exist")
	} else if absent {
		err = nil
	}
	if err != nil || absent {
		return t.soon(w, t.now+recheckMillis), err
	}
	w.Firing = false
	for _, slot := range slots {
		if w.Cursor = slot.Slot; slot.Started > slot.Slot+w.millis() {
			slot.Reason = fmt.Sprintf("it started %s late", span(slot.Started-slot.Slot))
		}
		if slot.Reason == "" {
			continue
		}
		if err := raise(slot.Slot, slot.Reason, fmt.Sprintf("the schedule %s missed %s: %s", name, instant(slot.Slot, nil), slot.Reason)); err != nil {
			return 0, err
		}
	}
	if next = t.soon(w, t.now+recheckMillis); following != 0 {
		next = min(next, following+w.millis())
	}
	return next, nil
}
