package decider

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// reopen is the one way back for a run. It finishes any cancellation and pruning, lets alter change the records,
// and then works out every counter and the agenda from the records alone.
func (d *Decision) reopen(alter func(records []*state.Task)) {
	r := &d.run
	d.stepBytes = 0
	if d.ended() {
		d.cancel(d.Select(state.Select{Open: true}))
		r.Status, r.EndTime, r.Reason, r.Output = model.WorkflowRunning, 0, "", state.Payload{}
		r.FailedRefs, r.FailedNames, r.Draining = nil, nil, false
		r.LastRetried, r.UpdateTime = d.Now, d.Now
		d.owesReport = true
	}
	r.Generation++
	for _, t := range slices.Backward(d.all()) {
		if d.dropped(t) {
			d.deleteDropped(t)
		}
	}
	alter(d.all())
	d.unstage()
	d.recount()
}

func (d *Decision) recount() {
	d.unhalt(d.all())
	records := d.all()
	d.recountKeepers(records)
	d.recountSkills(records)
	loops, fans := map[int]state.LoopState{}, map[int]*state.Task{}
	r := &d.run
	r.Unsettled, r.LastSeq, r.HasFailures, r.PassedFailures, r.Terminator = 0, 0, false, state.PassedFailures{}, 0
	for _, t := range records {
		if r.LastSeq = max(r.LastSeq, t.Seq); !t.Open() && !t.Status.Successful() {
			d.trouble()
			d.noteStanding(t)
		}
		if !t.Settled {
			r.Unsettled++
		} else if isTerminator(t) {
			r.Terminator = t.N
		}
		for _, pass := range t.Scope {
			loop := loops[pass.Loop]
			if !t.Settled {
				loop.Unsettled++
			} else if answersFor(pass, t) && isSetback(t) && loop.Failed == 0 {
				loop.Failed = t.N
			}
			loop.Terminated = loop.Terminated || isTerminator(t)
			loops[pass.Loop] = loop
		}
		if t.Forked() && t.Final() && !isTerminator(t) {
			if fans[t.Fork] == nil {
				fans[t.Fork] = new(state.Task)
			}
			countChild(fans[t.Fork], t)
		}
	}
	d.agenda, d.agendaLoaded = nil, true
	for _, t := range records {
		counted := *t
		counted.Loop.Unsettled, counted.Loop.Failed, counted.Loop.Terminated = loops[t.N].Unsettled, loops[t.N].Failed, loops[t.N].Terminated
		counted.Fan.Ended, counted.Fan.NotCompleted = 0, 0
		if tally := fans[t.N]; tally != nil {
			counted.Fan.Ended, counted.Fan.NotCompleted = tally.Fan.Ended, tally.Fan.NotCompleted
		}
		if counted.Loop != t.Loop || counted.Fan != t.Fan {
			t = d.edit(t)
			t.Loop, t.Fan = counted.Loop, counted.Fan
		}
		if t.Pending || !t.Settled && (!t.Open() || waitsOnOthers(d.node(t))) {
			t = d.edit(t)
			t.Join.Ended = 0
			d.owe(t)
		}
	}
}

func waitsOnOthers(node *plan.Node) bool { return node.IsJoin() || node.IsLoop() || node.IsKeeper() }

// isSetback reports whether a record is the unsuccessful last attempt of its task.
func isSetback(t *state.Task) bool { return !t.Open() && !t.Status.Successful() && !t.Retried }

// revive makes an ended record IN_PROGRESS again, with what it had.
func (d *Decision) revive(t *state.Task) *state.Task {
	t = d.edit(t)
	t.Reason, t.EndTime, t.Settled, t.StartTime, t.FirstScheduled = "", 0, false, d.Now, d.Now
	t.Halt, t.Deferred, t.Trace = state.NotHalted, false, d.run.Span()
	d.running(t)
	return t
}

// reset starts a record over in place, with the input that it has.
func (d *Decision) reset(t *state.Task) {
	t = d.edit(t)
	d.dismissChild(t)
	old := t.TaskDetail
	t.Output, t.WorkerID, t.PollCount, t.CallbackAfter, t.StartTime, t.EndTime, t.Pending = state.Payload{}, "", 0, 0, 0, 0, false
	t.TaskDetail = state.TaskDetail{
		RunID: old.RunID, CorrelationID: d.run.CorrelationID, Priority: old.Priority, Masked: old.Masked, Trace: d.run.Span(),
		Plan: old.Plan, Shape: old.Shape, OwnParams: old.OwnParams, Scope: old.Scope, Seq: old.Seq,
		RetryCount: old.RetryCount, Previous: old.Previous, Resets: old.Resets + 1, Join: state.JoinState{Fork: old.Join.Fork},
		Boundary: old.Boundary, Member: old.Member, FirstAttempt: old.FirstAttempt, Reruns: old.Reruns, Checkpoint: old.Checkpoint,
		InSkill: old.InSkill, Skill: old.Skill,
	}
	d.open(t, d.node(t), 0)
}

// retryChild has a SUB_WORKFLOW record's own child try again, or starts a new one if it never had one.
func (d *Decision) retryChild(t *state.Task) {
	if t.Child.Key == 0 {
		d.reset(t)
		return
	}
	d.order(d.revive(t), true, "")
}

// resumeChild is retryChild within a FOR_EACH's maxConcurrency.
func (d *Decision) resumeChild(t *state.Task) {
	if !isInBatch(t) {
		d.retryChild(t)
		return
	}
	t = d.revive(t)
	t.Status, t.Deferred = model.TaskScheduled, true
}

// isInBatch reports whether a record's nearest keeper is a FOR_EACH, which opens a retried one when there is room.
func isInBatch(t *state.Task) bool { return t.Boundary != 0 && t.Member == 0 }

// Retry gives every unsuccessful task of an ended run another attempt.
type Retry struct {
	// KeepChildren has sub-workflows go on from their own failed tasks, where otherwise new ones start.
	KeepChildren bool
}

func (r Retry) apply(d *Decision) error {
	if !d.ended() {
		return fault.NotFound("cannot retry workflow %s: it is still %s", d.run.ID, d.run.Status)
	}
	retriable := func(t *state.Task) bool { return t.Open() || isSetback(t) && !d.absorbed(t) }
	if d.run.Status != model.WorkflowTimedOut && !slices.ContainsFunc(d.all(), retriable) {
		return fault.Conflict("cannot retry workflow %s: none of its tasks has failed. Use restart or rerun", d.run.ID)
	}
	if flaw := d.retry(r.KeepChildren); flaw != "" {
		abort("%s", flaw)
	}
	return nil
}

// retry says why a task could not get another attempt, if one could not. That task stays as it was, for a later retry.
func (d *Decision) retry(keepChildren bool) (flaw string) {
	refs, names := d.run.FailedRefs, d.run.FailedNames
	d.reopen(func(records []*state.Task) {
		for _, t := range byBatch(d.renewSkills(records, func(t *state.Task) bool { return isSetback(t) && !d.absorbed(t) })) {
			switch node := d.node(t); {
			case !isSetback(t) || d.absorbed(t):
			case waitsOnOthers(node):
				d.revive(t)
			case flaw != "":
			case keepChildren && t.Child.Key != 0:
				d.resumeChild(t)
			default:
				flaw = d.tryStaging(func() { d.retryByHand(t, node) })
			}
		}
	})
	d.run.FailedRefs, d.run.FailedNames = refs, names
	d.happen(Retried, nil)
	return flaw
}

func (d *Decision) retryByHand(failed *state.Task, node *plan.Node) {
	if next := d.nextAttempt(failed, node); !isInBatch(failed) {
		d.open(next, node, 0)
	} else {
		next.Type, next.DefName, next.Status, next.Deferred = failed.Type, failed.DefName, model.TaskScheduled, true
		next.ScheduledTime, next.UpdateTime = d.Now, d.Now
	}
	d.supersede(d.edit(failed))
}

// reopenFor reopens the run because the child of one of its records was reopened.
func (d *Decision) reopenFor(parentTask *state.Task) {
	wasEnded := d.ended()
	// Other batches that have failed stay so. What the failure of this one brought down comes back, even in an open run.
	comesBack := func(t *state.Task) bool {
		if t.N == parentTask.N || !isSetback(t) || d.absorbed(t) {
			return false
		}
		broughtDown := t.Halt != state.NotHalted && inBatchesOf(t, parentTask) && parentTask.Boundary != 0 && d.sharesKeeper(t, parentTask)
		return d.keeps(t, parentTask) || broughtDown || wasEnded && (t.Halt != state.HaltedByFailure || inBatchesOf(t, parentTask))
	}
	d.reopen(func(records []*state.Task) {
		d.revive(parentTask)
		for _, t := range d.renewSkills(records, comesBack) {
			switch node := d.node(t); {
			case !comesBack(t):
			case waitsOnOthers(node):
				d.revive(t)
			case node.Kind == model.TypeSubWorkflow:
				d.retryChild(t)
			case t.Status == model.TaskCanceled:
				d.edit(t).RetryCount++
				d.reset(t)
			}
		}
	})
	if wasEnded {
		d.happen(Retried, nil)
	}
}

// Restart drops an ended run's records and what they wrote to its variables, and begins it again.
type Restart struct {
	// Latest, if set, is the plan to follow from now on.
	Latest *plan.Plan
}

func (r Restart) apply(d *Decision) error {
	if !d.ended() {
		return fault.Conflict("cannot restart workflow %s: it is still %s", d.run.ID, d.run.Status)
	}
	next := d.plan()
	if r.Latest != nil {
		next = r.Latest
	}
	if d.run.Status == model.WorkflowCompleted && !next.Def.Restartable {
		return fault.NotFound("cannot restart workflow %s: it has completed, and its definition is not restartable", d.run.ID)
	}
	d.startOver(next)
	d.run.StartTime, d.run.LastRetried = d.Now, 0
	if r.Latest != nil {
		d.adopt(next)
		d.recountSkills(nil) // their places may be gone
		d.run.Variables = d.payload(overlay(asObject(jsonv.Raw(next.Def.Variables)), d.Open(d.run.Variables)), "the variables")
	}
	d.happen(Restarted, nil)
	return nil
}

// discard deletes records whose work is to be done again.
func (d *Decision) discard(records []*state.Task) {
	for _, t := range records {
		d.dismissChild(d.edit(t))
		d.delete(t)
	}
}

func (d *Decision) startOver(next *plan.Plan) {
	d.reopen(func(records []*state.Task) {
		d.undoVariables(records, next.Def.Variables)
		d.discard(records)
	})
	d.run.Begun, d.run.Forked, d.run.Terminator, d.run.Skipped = false, false, 0, nil
	d.change.DropLogs, d.change.Logs = true, nil
}
