package decider

import (
	"cmp"
	"fmt"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// How long workers and HTTP callers get to report once a node has its store back.
const (
	workerGraceMillis = 10_000
	callerGraceMillis = 4000
)

// deadlines are the times at which something happens to an open record. 0 is never.
type deadlines struct{ poll, response, task, total, lease int64 }

func (d *Decision) deadlines(t *state.Task, node *plan.Node) (due deadlines) {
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
	if t.Status == model.TaskInProgress {
		if hasResponseTimeout(node) {
			grace := min(millis(def.ResponseTimeoutSeconds), workerGraceMillis)
			due.response = d.graced(t, after(t.UpdateTime+millis(t.CallbackAfter), def.ResponseTimeoutSeconds), grace)
		}
		if isCalled(t, node) && !t.Called {
			due.lease = d.graced(t, t.UpdateTime+CallLeaseMillis, callerGraceMillis)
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
func (d *Decision) graced(t *state.Task, deadline, grace int64) int64 {
	if deadline != 0 && t.UpdateTime < d.Recovered {
		return max(deadline, d.Recovered+grace)
	}
	return deadline
}

func dueSince(t *state.Task) int64 { return max(t.ScheduledTime, t.ReadyAt) }

func offeredSince(t *state.Task) int64 { return max(dueSince(t), t.PausedUntil) }

func totalDeadline(t *state.Task, node *plan.Node) int64 {
	return after(cmp.Or(t.FirstScheduled, t.ScheduledTime), node.Def.TotalTimeoutSeconds)
}

func hasResponseTimeout(node *plan.Node) bool {
	return node.Kind != model.TypeSubWorkflow && !node.IsJoin() && !node.IsKeeper() && !node.Task.AsyncComplete
}

func (d *Decision) workflowDeadline() int64 {
	if def := d.plan().Def; !d.ended() && !d.run.Overdue {
		return after(cmp.Or(d.run.LastRetried, d.run.StartTime), def.TimeoutSeconds)
	}
	return 0
}

// work returns what the queues and the timer must know of a record, or nil.
func (d *Decision) work(t *state.Task) *state.Work {
	if !t.Open() || t.Deferred || d.ended() {
		return nil
	}
	node := d.node(t)
	due := d.deadlines(t, node)
	work := &state.Work{Due: earliest(due.poll, due.response, due.task, due.total, due.lease)}
	if t.Delayed {
		work.Due = earliest(work.Due, t.ReadyAt)
	}
	if work.Queue = queueOf(t, node); work.Queue == "" {
		if work.Due == 0 {
			return nil
		}
		return work
	}
	work.Claimed = t.Status == model.TaskInProgress
	work.Ready = !work.Claimed && !t.Delayed && !d.mocked(t, node)
	work.Priority, work.Since, work.Limit = t.Priority, dueSince(t), limitOf(t, node.Def)
	work.ClaimMillis = d.holdMillis(t, node)
	return work
}

// holdMillis is how soon after a claim the first deadline may fall.
func (d *Decision) holdMillis(t *state.Task, node *plan.Node) int64 {
	claimed := *t
	claimed.Status, claimed.CallbackAfter, claimed.StartTime, claimed.UpdateTime = model.TaskInProgress, 0, d.Now, max(d.Now, d.Recovered)
	due := d.deadlines(&claimed, node)
	if first := earliest(due.response, due.task, due.lease); first != 0 {
		return max(first-claimed.UpdateTime, 1)
	}
	return 0
}

func limitOf(t *state.Task, def *model.TaskDef) state.Limit {
	limit := state.Limit{Concurrent: max(model.Value(def.ConcurrentExecLimit), 0)}
	if def.RateLimitPerFrequency > 0 && def.RateLimitFrequencyInSeconds > 0 {
		limit.PerWindow, limit.WindowMillis = def.RateLimitPerFrequency, millis(def.RateLimitFrequencyInSeconds)
	}
	if limit != (state.Limit{}) {
		limit.Name = t.DefName
	}
	return limit
}

// Check looks at the deadlines of a record, or of the run if N is 0, and sets the next.
// The World must read that record afresh, since claims and heartbeats change it unseen.
type Check struct{ N int }

func (c Check) apply(d *Decision) error {
	if c.N == 0 {
		d.change.Rearm = true
		d.checkWorkflow()
		return nil
	}
	t := d.find(c.N)
	if t == nil || !t.Open() || d.ended() {
		return nil
	}
	t = d.edit(t)
	d.byN[t.N].GuardHeartbeat = true
	node := d.node(t)
	if t.Delayed && d.Now >= t.ReadyAt {
		t.Delayed = false
		if node.Kind == model.TypeWait && t.Status == model.TaskInProgress {
			d.succeed(t, nil) // even while the run is paused
			return nil
		}
		if queueOf(t, node) == "" {
			d.owe(t)
		}
	}
	d.checkTimeouts(t, node)
	return nil
}

func (d *Decision) checkWorkflow() {
	if deadline := d.workflowDeadline(); deadline != 0 && d.Now >= deadline {
		def := d.plan().Def
		if def.TimeoutPolicy != model.TimeoutWorkflow {
			d.run.Overdue = true
			return
		}
		since := cmp.Or(d.run.LastRetried, d.run.StartTime)
		d.end(ending{status: model.WorkflowTimedOut, reason: d.timeoutReason("Workflow", "Timeout", since, def.TimeoutSeconds, def.TimeoutPolicy)})
	}
}

func (d *Decision) checkTimeouts(t *state.Task, node *plan.Node) {
	def, due := node.Def, d.deadlines(t, node)
	if due.poll != 0 && d.Now >= due.poll {
		// A pause touches no task. Each finds out here, once per poll timeout.
		t.PausedUntil = min(must(d.world.PausedUntil(t.Type)), d.Now)
		due = d.deadlines(t, node)
	}
	first := earliest(due.total, due.task, due.poll, due.response, due.lease)
	if first == 0 || d.Now < first {
		return
	}
	if setting := due.setting(first); setting != "" && def.TimeoutPolicy == model.TimeoutAlertOnly {
		t.Overdue = setting
		d.checkTimeouts(t, node)
		return
	}
	endsRun := def.TimeoutPolicy == model.TimeoutWorkflow
	switch first {
	case due.total:
		t.Reason = d.totalTimeoutReason(t, node)
	case due.task:
		t.Reason = d.timeoutReason("Task", "Timeout", t.StartTime+millis(t.StartDelay), def.TimeoutSeconds, def.TimeoutPolicy)
	case due.poll:
		t.Reason = d.timeoutReason("Task poll", "Poll timeout", offeredSince(t), *def.PollTimeoutSeconds, def.TimeoutPolicy)
	case due.response:
		t.Reason = fmt.Sprintf("responseTimeout: %d exceeded for the taskId: %s with Task Definition: %s", def.ResponseTimeoutSeconds, t.ID(), t.DefName)
		endsRun = false
	default:
		d.takeBack(t, true)
		return
	}
	d.stopChild(t, "Parent task timed out with reason: "+t.Reason)
	d.finish(t, model.TaskTimedOut)
	if endsRun {
		if t.Boundary != 0 && node.IsKeeper() {
			d.haltWithin(t, 0, "")
		}
		d.giveUp(t, model.WorkflowTimedOut, t.Reason)
	}
}

func (d *Decision) timeoutReason(subject, setting string, since, seconds int64, policy model.TimeoutPolicy) string {
	return fmt.Sprintf("%s timed out after %d seconds. %s configured as %d seconds. Timeout policy configured to %s",
		subject, (d.Now-since)/1000, setting, seconds, policy)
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
