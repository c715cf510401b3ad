package decider

import (
	"math"
	"time"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/waittime"
	"github.com/attacca-engine/attacca/model"
)

// waitTask is IN_PROGRESS until its time comes or an update ends it.
type waitTask struct{ ordinary }

func (w waitTask) open(d *Decision, t *state.Task, _ *plan.Node) {
	if !t.Delayed {
		w.begin(d, t)
	}
}

// act is called when a retry's delay is over, and when the wait is.
func (w waitTask) act(d *Decision, t *state.Task, _ *plan.Node) {
	switch {
	case t.Delayed:
	case t.Status == model.TaskScheduled:
		w.begin(d, t)
	case t.ReadyAt != 0:
		d.succeed(t, nil)
	}
}

func (waitTask) begin(d *Decision, t *state.Task) {
	d.running(t)
	t.ReadyAt = 0
	duration, until := text(d.Open(t.Input), "duration"), text(d.Open(t.Input), "until")
	var wait time.Duration
	var err error
	switch {
	case duration != "" && until != "":
		d.fail(t, model.TaskFailedWithTerminalError, "Both 'duration' and 'until' specified. Please provide only one input")
		return
	case duration != "":
		wait, err = waittime.Duration(duration)
	case until != "":
		var end time.Time
		end, err = waittime.Until(until, d.Zone)
		wait = end.Sub(time.UnixMilli(d.Now))
	default:
		t.CallbackAfter = math.MaxInt32
		return
	}
	if err != nil {
		d.fail(t, model.TaskFailedWithTerminalError, err.Error())
		return
	}
	wait = max(wait, 0)
	t.CallbackAfter = int64(wait / time.Second)
	if d.delay(t, wait.Milliseconds()); !t.Delayed {
		d.agenda.add(t)
	}
}

// AwaitsSignal reports whether an attempt is an open WAIT without a deadline.
func AwaitsSignal(t *state.Task) bool {
	return t.Type == model.TypeWait && t.Status == model.TaskInProgress && t.ReadyAt == 0
}
