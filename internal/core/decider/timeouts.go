package decider

import (
	"cmp"
	"fmt"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// How long workers and HTTP callers get to report once a node has its store back.
const (
	workerGraceMillis = 10_000
	callerGraceMillis = 4000
)

// deadlines works out when attempts and runs time out, and acts when they do.
type deadlines struct{ d *Decision }

// dueTimes are the times at which something happens to an open attempt. 0 is never.
type dueTimes struct{ poll, response, task, total, lease int64 }

func (dl *deadlines) of(t *state.Task, node *plan.Node) (due dueTimes) {
	def := node.Def
	if t.Overdue == "" {
		if t.Status == model.TaskScheduled && isQueued(node) {
			due.poll = after(offeredSince(t), model.Value(def.PollTimeoutSeconds))
		}
		if t.StartTime != 0 {
			due.task = after(t.StartTime+millis(t.StartDelay), def.TimeoutSeconds)
		}
		due.total = totalDeadline(t, node)
	}
	if t.Status == model.TaskInProgress && !t.BetweenCalls() {
		if hasResponseTimeout(node) {
			grace := min(millis(def.ResponseTimeoutSeconds), workerGraceMillis)
			due.response = dl.graced(t, after(t.UpdateTime+millis(t.CallbackAfter), def.ResponseTimeoutSeconds), grace)
		}
		if isCalled(t, node) && !t.Called {
			due.lease = dl.graced(t, t.UpdateTime+CallLeaseMillis, callerGraceMillis)
		}
	}
	return due
}

// after is 0 for a timeout that is off.
func after(start, seconds int64) int64 {
	if seconds <= 0 {
		return 0
	}
	return start + millis(seconds)
}

// graced postpones a deadline for a sign of life that an outage may have kept from arriving.
func (dl *deadlines) graced(t *state.Task, deadline, grace int64) int64 {
	if deadline != 0 && t.UpdateTime < dl.d.Recovered {
		return max(deadline, dl.d.Recovered+grace)
	}
	return deadline
}

func dueSince(t *state.Task) int64 { return max(t.ScheduledTime, t.ReadyAt) }

func offeredSince(t *state.Task) int64 { return max(dueSince(t), t.PausedUntil) }

func totalDeadline(t *state.Task, node *plan.Node) int64 {
	return after(cmp.Or(t.FirstScheduled, t.ScheduledTime), node.Def.TotalTimeoutSeconds)
}

func hasResponseTimeout(node *plan.Node) bool {
	endedByOthers := node.Kind == model.TypeSubWorkflow || node.Kind == model.TypeAwaitWorkflow || node.Kind == model.TypeWaitForWebhook
	return !endedByOthers && !node.Is(kind.Join|kind.Boundary) && !node.Task.AsyncComplete
}

func (dl *deadlines) ofRun() int64 {
	if dl.d.undoing.Active() {
		return dl.d.undoing.due()
	}
	if def := dl.d.plan().Def; !dl.d.ended() && !dl.d.run.Overdue {
		return after(cmp.Or(dl.d.run.LastRetried, dl.d.run.StartTime), def.TimeoutSeconds)
	}
	return 0
}

// claimMillis is how soon after a claim the first deadline may fall.
func (dl *deadlines) claimMillis(t *state.Task, node *plan.Node) int64 {
	claimed := *t
	claimed.Status, claimed.CallbackAfter, claimed.StartTime, claimed.UpdateTime = model.TaskInProgress, 0, dl.d.Now, max(dl.d.Now, dl.d.Recovered)
	due := dl.of(&claimed, node)
	if first := earliest(due.response, due.task, due.lease); first != 0 {
		return max(first-claimed.UpdateTime, 1)
	}
	return 0
}

// Check looks at the deadlines of an attempt, or of the run if N is 0, and sets the next.
// The World must read that attempt afresh, since claims and heartbeats change it unseen.
type Check struct{ N int }

func (c Check) apply(d *Decision) error {
	if c.N == 0 {
		d.change.Rearm = true
		d.deadlines.checkRun()
		return nil
	}
	t := d.attempts.find(c.N)
	if t == nil || !t.Open() || d.run.Over() {
		return nil
	}
	t = d.attempts.edit(t)
	d.attempts.byN[t.N].GuardHeartbeat = true
	node := d.node(t)
	if t.BetweenCalls() && d.Now >= t.ReadyAt {
		d.callAgain(t)
	}
	if t.Delayed && d.Now >= t.ReadyAt {
		t.Delayed = false
		if node.Kind == model.TypeWait && t.Status == model.TaskInProgress {
			d.succeed(t, nil) // even while the run is paused
			return nil
		}
		if queueOf(t, node) == "" {
			d.agenda.add(t)
		}
	}
	d.children.askIfDue(t)
	d.deadlines.check(t, node)
	return nil
}

func (dl *deadlines) checkRun() {
	if dl.d.undoing.Active() {
		dl.d.undoing.checkDue()
	} else if deadline := dl.ofRun(); deadline != 0 && dl.d.Now >= deadline {
		def := dl.d.plan().Def
		if def.TimeoutPolicy != model.TimeoutWorkflow {
			dl.d.run.Overdue = true
			return
		}
		since := cmp.Or(dl.d.run.LastRetried, dl.d.run.StartTime)
		dl.d.end(ending{status: model.WorkflowTimedOut, reason: dl.timeoutReason("Workflow", "Timeout", since, def.TimeoutSeconds, def.TimeoutPolicy)})
	}
}

func (dl *deadlines) check(t *state.Task, node *plan.Node) {
	def, due := node.Def, dl.of(t, node)
	if due.poll != 0 && dl.d.Now >= due.poll {
		// A pause touches no task. Each finds out here, once per poll timeout.
		t.PausedUntil = min(must(dl.d.world.PausedUntil(t.Type)), dl.d.Now)
		due = dl.of(t, node)
	}
	first := earliest(due.total, due.task, due.poll, due.response, due.lease)
	if first == 0 || dl.d.Now < first {
		return
	}
	if setting := due.setting(first); setting != "" && def.TimeoutPolicy == model.TimeoutAlertOnly {
		t.Overdue = setting
		dl.check(t, node)
		return
	}
	endsRun := def.TimeoutPolicy == model.TimeoutWorkflow
	switch first {
	case due.total:
		t.Reason = dl.totalTimeoutReason(t, node)
	case due.task:
		t.Reason = dl.timeoutReason("Task", "Timeout", t.StartTime+millis(t.StartDelay), def.TimeoutSeconds, def.TimeoutPolicy)
	case due.poll:
		t.Reason = dl.timeoutReason("Task poll", "Poll timeout", offeredSince(t), *def.PollTimeoutSeconds, def.TimeoutPolicy)
	case due.response:
		t.Reason = fmt.Sprintf("responseTimeout: %d exceeded for the taskId: %s with Task Definition: %s", def.ResponseTimeoutSeconds, t.ID(), t.DefName)
		endsRun = false
	default:
		dl.d.unclaim(t, true)
		return
	}
	dl.d.keepToolFromRepeating(t, node)
	dl.d.children.stop(t, "Parent task timed out with reason: "+t.Reason)
	dl.d.finish(t, model.TaskTimedOut)
	if endsRun {
		if t.Boundary != 0 && node.Is(kind.Boundary) && !dl.d.undoing.Active() {
			dl.d.boundaries.haltWithin(t, 0, "")
		}
		dl.d.giveUp(t, model.WorkflowTimedOut, t.Reason)
	}
}

func (dl *deadlines) timeoutReason(subject, setting string, since, seconds int64, policy model.TimeoutPolicy) string {
	return fmt.Sprintf("%s timed out after %d seconds. %s configured as %d seconds. Timeout policy configured to %s",
		subject, (dl.d.Now-since)/1000, setting, seconds, policy)
}

// millis converts seconds, saturating at over a century so that sums of times cannot overflow.
func millis(seconds int64) int64 { return min(max(seconds, 0), 1<<32) * 1000 }

// earliest ignores times of 0.
func earliest(times ...int64) (first int64) {
	for _, t := range times {
		if t != 0 && (first == 0 || t < first) {
			first = t
		}
	}
	return first
}

// arrange sets the run's own deadline: its timeout, or the safety net under an agenda.
func (dl *deadlines) arrange() {
	due := dl.ofRun()
	if dl.d.run.Busy() {
		due = earliest(due, dl.d.Now+continueMillis)
	}
	stored := dl.d.run.Due
	if dl.d.change.DropWork {
		stored = 0
	}
	dl.d.change.Rearm = dl.d.change.Rearm || due != stored
	dl.d.run.Due = due
}

func (dl *deadlines) totalTimeoutReason(t *state.Task, node *plan.Node) string {
	return fmt.Sprintf("Task %s/%s exceeded total timeout of %d seconds (%d seconds have passed over all attempts)",
		t.DefName, t.ID(), node.Def.TotalTimeoutSeconds, (dl.d.Now-cmp.Or(t.FirstScheduled, t.ScheduledTime))/1000)
}
