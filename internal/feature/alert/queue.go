package alert

import (
	"cmp"
	"fmt"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

const (
	// recheckMillis is the longest time between checks at what may change unannounced.
	recheckMillis = 30_000
	// pollGapMillis is how old the last known poll of a live worker can be: a long poll, and the delay until another node stores it.
	pollGapMillis = 8000
)

// soon returns a time, brought within the least and the most time between a rule's checks.
func (e *evaluation) soon(row *ruleRow, at int64) int64 {
	return max(min(at, e.now+min(cmp.Or(row.millis(), recheckMillis), recheckMillis)), e.now+commitLagMillis)
}

func (e *evaluation) raiseForQueue(row *ruleRow, format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	pause, err := e.host.Store.Entry(e.ctx, state.PauseOf(row.Rule.TaskType))
	if err != nil {
		return err
	} else if len(pause.Body) > 0 {
		message += "; its queue is paused"
	}
	return e.raise(row, draft{Alert: model.Alert{Message: message, Link: e.ConsoleURL + "/queues", TaskType: row.Rule.TaskType}})
}

// checkQueue raises a backlog once, and again only after it was gone.
func (e *evaluation) checkQueue(row *ruleRow) (next int64, err error) {
	backlogs, err := e.host.Store.Backlogs(e.ctx)
	if err != nil {
		return 0, err
	}
	oldest, ready := e.now, 0
	for _, backlog := range backlogs {
		taskType, _ := decider.SplitQueue(backlog.Queue)
		if taskType == row.Rule.TaskType && backlog.Ready > 0 && !state.IsTestQueue(backlog.Queue) {
			oldest, ready = min(oldest, backlog.Since), ready+backlog.Ready
		}
	}
	wasFiring := row.Firing
	if row.Firing = e.now >= oldest+row.millis(); !row.Firing {
		return e.soon(row, oldest+row.millis()), nil
	}
	if !wasFiring {
		err = e.raiseForQueue(row, "a task of %s has waited %s for a worker, and %d are ready", row.Rule.TaskType, span(e.now-oldest), ready)
	}
	return e.soon(row, e.now+recheckMillis), err
}

// checkPolls raises each silence once. The Cursor is the last poll before it.
func (e *evaluation) checkPolls(row *ruleRow) (next int64, err error) {
	polls, err := e.host.PollData(e.ctx, row.Rule.TaskType)
	if err != nil {
		return 0, err
	}
	var last model.PollData
	for _, poll := range polls {
		if poll.LastPollTime > last.LastPollTime {
			last = poll
		}
	}
	if last.LastPollTime > row.Cursor {
		row.Cursor, row.Firing = last.LastPollTime, false
	}
	// Workers cannot poll a server that is down, so they get a while to find one that has just come up.
	due := max(row.Since+row.millis(), row.Cursor+max(row.millis(), pollGapMillis), e.started+min(row.millis(), recheckMillis))
	switch {
	case row.Firing:
	case e.now < due:
		return due, nil
	case last.LastPollTime == 0:
		err = e.raiseForQueue(row, "no worker has ever polled for %s", row.Rule.TaskType)
	default:
		err = e.raiseForQueue(row, "no worker has polled for %s for %s; the last was %q", row.Rule.TaskType, span(e.now-last.LastPollTime), last.WorkerID)
	}
	row.Firing = true
	return e.soon(row, e.now+recheckMillis), err
}
