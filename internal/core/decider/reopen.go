package decider

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// reopening takes a run back: by a retry, a restart, a rerun, or the reopening of a child. It alone reads a whole run.
type reopening struct {
	d *Decision
	// stored holds every stored attempt, once all has read them.
	stored []*state.Task
}

// all returns every attempt. However often it is asked, the decision reads them once.
func (r *reopening) all() []*state.Task {
	return r.d.attempts.overlay(state.Select{}, func(s state.Select) []*state.Task {
		if r.stored == nil {
			r.stored = r.d.attempts.read(s)
		}
		return r.stored
	})
}

// reopen is the one way back for a run. It finishes any cancellation and pruning, lets alter change the attempts,
// and then works out every counter and the agenda from the attempts alone.
func (r *reopening) reopen(alter func(attempts []*state.Task)) {
	run := &r.d.run
	r.d.budget.stepBytes = 0
	if r.d.ended() {
		r.d.cancel(r.d.Select(state.Select{Open: true}))
		run.Status, run.EndTime, run.Reason, run.Output = model.WorkflowRunning, 0, "", state.Payload{}
		run.FailedRefs, run.FailedNames, run.Draining = nil, nil, false
		run.LastRetried, run.UpdateTime = r.d.Now, r.d.Now
		r.d.reportDue = true
	}
	run.Generation++
	r.d.undoing.forget()
	for _, t := range slices.Backward(r.all()) {
		if r.d.dropped(t) {
			r.d.variables.deleteDropped(t)
		}
	}
	passed := run.Upgrades.Passed
	run.Upgrades.Passed = nil // alter may send the flow by those places again
	alter(r.all())
	r.d.unstage()
	r.recount()
	r.d.upgrades.recount(passed)
}

func waitsOnOthers(node *plan.Node) bool { return node.Is(kind.Join | kind.Loop | kind.Boundary) }

// isFinalFailure reports whether an attempt is the unsuccessful last attempt of its task.
func isFinalFailure(t *state.Task) bool { return !t.Open() && !t.Status.Successful() && !t.Retried }

// revive makes an ended attempt IN_PROGRESS again, with what it had.
func (r *reopening) revive(t *state.Task) *state.Task {
	t = r.d.attempts.edit(t)
	t.Reason, t.EndTime, t.Settled, t.StartTime, t.FirstScheduled = "", 0, false, r.d.Now, r.d.Now
	t.Halt, t.Deferred, t.Trace = state.NotHalted, false, r.d.run.Span()
	t.TaskUndo, t.Child.Undo.Cancelled = state.TaskUndo{}, false
	r.d.upgrades.carry(t)
	r.d.running(t)
	return t
}

// reset starts an attempt over in place, with the input that it has.
func (r *reopening) reset(t *state.Task) {
	t = r.d.attempts.edit(t)
	r.d.children.dismiss(t)
	old, inDoubt := t.TaskDetail, t.MayHaveActed() && t.Status != model.TaskCompleted && !t.Undone && t.Child.ID == ""
	intent := inheritedIntent(t)
	if intent == nil {
		t.Output = state.Payload{}
	}
	t.WorkerID, t.PollCount, t.CallbackAfter, t.StartTime, t.EndTime, t.Pending = "", 0, 0, 0, 0, false
	t.TaskDetail = state.TaskDetail{
		RunID: old.RunID, CorrelationID: r.d.run.CorrelationID, Priority: old.Priority, Masked: old.Masked, Trace: r.d.run.Span(),
		Plan: old.Plan, Shape: old.Shape, OwnParams: old.OwnParams, Withheld: old.Withheld, Scope: old.Scope, Seq: old.Seq, Aliases: old.Aliases,
		RetryCount: old.RetryCount, Previous: old.Previous, Resets: old.Resets + 1, Join: state.JoinState{Fork: old.Join.Fork},
		Boundary: old.Boundary, Member: old.Member, FirstAttempt: old.FirstAttempt, Reruns: old.Reruns, Checkpoint: old.Checkpoint,
		Counted: old.Counted, InSkill: old.InSkill, Skill: old.Skill, Partition: old.Partition, Fair: old.Fair, TaskUndo: state.TaskUndo{InDoubt: inDoubt},
		Intent: intent, ReleasedFrom: old.ReleasedFrom,
	}
	r.d.upgrades.refresh(t)
	r.d.open(t, r.d.node(t), 0)
}

// retryChild has a SUB_WORKFLOW attempt's own child try again, or starts a new one if it never had one.
func (r *reopening) retryChild(t *state.Task) {
	if !t.Child.Started() {
		r.reset(t)
		return
	}
	r.d.children.send(r.revive(t), &state.Order{Retry: true})
}

// forChild reopens the run because the child of one of its attempts was reopened.
func (r *reopening) forChild(parentTask *state.Task) {
	wasEnded := r.d.ended()
	var comesBack func(*state.Task) bool
	comesBack = func(t *state.Task) bool {
		switch {
		case t.N == parentTask.N || !isFinalFailure(t) || r.d.boundaries.absorbed(t):
			return false
		case r.d.boundaries.encloses(t, parentTask):
			return true
		case t.Boundary != 0 && !r.d.attempts.get(t.Boundary).Open() && !comesBack(r.d.attempts.get(t.Boundary)):
			return false
		case t.Halt == state.HaltedFromOutside: // it stopped with its boundary, and comes back with it
			return true
		case !within(parentTask, t.Scope.Batches()): // other batches that have failed stay so
			return wasEnded && t.Halt != state.HaltedByFailure
		case wasEnded:
			return true
		}
		// In an open run, only what the child's failure brought down.
		return t.Halt != state.NotHalted && parentTask.Boundary != 0 && r.d.boundaries.share(t, parentTask)
	}
	r.reopen(func(attempts []*state.Task) {
		r.revive(parentTask)
		for _, t := range r.d.skills.renew(attempts, comesBack) {
			switch node := r.d.node(t); {
			case !comesBack(t):
			case waitsOnOthers(node):
				r.revive(t)
			case node.Kind == model.TypeSubWorkflow:
				r.retryChild(t)
			case t.Status == model.TaskCanceled:
				r.d.attempts.edit(t).RetryCount++
				r.reset(t)
			}
		}
	})
	if wasEnded {
		r.d.emit(Retried, nil)
	}
}

// within reports whether every one of some passes holds t.
func within(t *state.Task, passes state.Scope) bool {
	return len(passes) <= len(t.Scope) && slices.Equal(passes, t.Scope[:len(passes)])
}
