package alert

import (
	"cmp"
	"fmt"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

const (
	// recheckMillis is the longest time between looks at what may change without notice.
	recheckMillis = 30_000
	// pollGapMillis is how old the last known poll of a live worker can be: a long poll, and the delay until another node stores it.
	pollGapMillis = 8000
)

// soon returns a time, brought within the least and the most time between a rule's looks.
func (t *turn) soon(w *watch, at int64) int64 {
	return max(min(at, t.now+min(cmp.Or(w.millis(), recheckMillis), recheckMillis)), t.now+settleMillis)
}

func (t *turn) raiseForQueue(w *watch, format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	pause, err := t.host.Store.Entry(t.ctx, state.PauseOf(w.Rule.TaskType))
	if err != nil {
		return err
	} else if len(pause.Body) > 0 {
		message += "; its queue is paused"
	}
	return t.raise(w, finding{Alert: model.Alert{Message: message, Link: t.ConsoleURL + "/queues", TaskType: w.Rule.TaskType}})
}

// lookAtQueue raises a backlog once, and again only after it was gone.
func (t *turn) lookAtQueue(w *watch) (next int64, err error) {
	backlogs, err := t.host.Store.Backlogs(t.ctx)
	if err != nil {
		return 0, err
	}
	oldest, ready := t.now, 0
	for _, backlog := range backlogs {
		taskType, _ := decider.SplitQueue(backlog.Queue)
		if taskType == w.Rule.TaskType && backlog.Ready > 0 && !state.IsTestQueue(backlog.Queue) {
			oldest, ready = min(oldest, backlog.Since), ready+backlog.Ready
		}
	}
	wasFiring := w.Firing
	if w.Firing = t.now >= oldest+w.millis(); !w.Firing {
		return t.soon(w, oldest+w.millis()), nil
	}
	if !wasFiring {
		err = t.raiseForQueue(w, "a task of %s has waited %s for a worker, and %d are ready", w.Rule.TaskType, span(t.now-oldest), ready)
	}
	return t.soon(w, t.now+recheckMillis), err
}

// lookAtPolls raises each silence once. The Cursor is the last poll before it.
func (t *turn) lookAtPolls(w *watch) (next int64, err error) {
	polls, err := t.host.PollData(t.ctx, w.Rule.TaskType)
	if err != nil {
		return 0, err
	}
	var last model.PollData
	for _, poll := range polls {
		if poll.LastPollTime > last.LastPollTime {
			last = poll
		}
	}
	if last.LastPollTime > w.Cursor {
		w.Cursor, w.Firing = last.LastPollTime, false
	}
	// Workers cannot poll a server that is down, so they get a while to find one that has just come up.
	due := max(w.Since+w.millis(), w.Cursor+max(w.millis(), pollGapMillis), t.attached+min(w.millis(), recheckMillis))
	switch {
	case w.Firing:
	case t.now < due:
		return due, nil
	case last.LastPollTime == 0:
		err = t.raiseForQueue(w, "no worker has ever polled for %s", w.Rule.TaskType)
	default:
		err = t.raiseForQueue(w, "no worker has polled for %s for %s; the last was %q", w.Rule.TaskType, span(t.now-last.LastPollTime), last.WorkerID)
	}
	w.Firing = true
	return t.soon(w, t.now+recheckMillis), err
}
