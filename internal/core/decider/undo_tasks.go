package decider

import (
	"cmp"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// undoNext begins the next step in the list of a batch or of the run. Each step calls it again when it has ended.
func (u *undoing) undoNext(batch state.Pass) {
	for t := u.take(batch); t != nil; t = u.take(batch) {
		u.d.budget.steps++
		if u.begin(t) {
			return
		}
	}
	if batch.Loop == 0 {
		u.finish()
		return
	}
	each := u.d.attempts.edit(u.d.attempts.get(batch.Loop))
	each.BatchesUndoing--
	if !each.Pending {
		u.d.agenda.add(each)
	}
}

// begin sets about undoing a listed attempt, and reports false if there is nothing to wait for.
func (u *undoing) begin(t *state.Task) bool {
	r := u.remedyFor(t)
	skipped := r.isAmong(t, u.Skip)
	switch {
	case t.Each.Started > 0:
		t.UndoRound, t.BatchesLeft, t.BatchesUndoing = u.Round, t.Each.Started, 0
		u.d.agenda.add(t)
	case r.task != nil && u.compensated(t): // just before its round was interrupted
		u.markUndone(t)
		return false
	case r.task != nil:
		u.start(t, r.task, skipped)
	case r.child && skipped:
		t.Child.Undo.Undoable, t.Undone, u.Undid = false, t.Status == model.TaskCompleted, true
		return false
	case r.child:
		u.undoChild(t)
	default:
		return false
	}
	return true
}

// undoBatches undoes a FOR_EACH's batches side by side, from the last, as far as its maxConcurrency has room.
func (u *undoing) undoBatches(each *state.Task) {
	for begun := 0; each.BatchesLeft > 0 && each.BatchesUndoing < each.Each.Limit; begun++ {
		if u.d.budget.chunkEnds(begun) {
			u.d.agenda.add(each)
			return
		}
		batch := state.Pass{Loop: each.N, Number: each.BatchesLeft, Batch: true}
		each.BatchesLeft--
		each.BatchesUndoing++
		u.d.budget.steps++
		u.undoNext(batch)
	}
	if each.BatchesLeft+each.BatchesUndoing == 0 {
		each.UndoRound = 0
		u.undoNext(batchOf(each))
	}
}

// start makes the first undoing attempt of this round for an attempt. One that cannot start has failed.
func (u *undoing) start(subject *state.Task, node *plan.Node, skipped bool) {
	d := u.d
	d.budget.stepBytes = 0
	var t *state.Task
	var flaw string
	if !skipped {
		flaw = d.atomically(nil, func() {
			t = u.stage(subject, node)
			d.prepare(t, node)
		})
	}
	if skipped || flaw != "" {
		t = u.stage(subject, node)
		t.Type, t.DefName, t.ScheduledTime, t.EndTime, t.UpdateTime = node.AttemptType(), node.DefName(), d.Now, d.Now, d.Now
		t.Status = model.TaskSkipped
		if flaw != "" {
			t.Status, t.Reason = model.TaskFailedWithTerminalError, clipReason(flaw)
			d.noteFailure()
		}
		d.agenda.add(t)
	}
	d.unstage()
	if t.Previous != 0 {
		d.supersede(d.attempts.edit(d.attempts.get(t.Previous)))
	}
	subject.UndoneBy = t.N
}

// stage numbers an undoing attempt. It stands in its subject's passes and skill, but in no failure boundary or fork.
// After an earlier round it has fresh retries, and the same idempotency key.
func (u *undoing) stage(subject *state.Task, node *plan.Node) *state.Task {
	t := u.d.stage(node.Ref, position{scope: subject.Scope, skill: subject.InSkill})
	t.Plan, t.Undoes, t.UndoRound, t.FirstAttempt, t.Reruns = node.Plan.Hash, subject.N, u.Round, 0, 0
	if subject.UndoneBy != 0 {
		earlier := u.d.attempts.get(subject.UndoneBy)
		t.Previous, t.FirstAttempt, t.Checkpoint = earlier.N, cmp.Or(earlier.FirstAttempt, earlier.N), earlier.Checkpoint
	}
	return t
}

// retrying is told of the next attempt of an undoing task.
func (u *undoing) retrying(failed, next *state.Task) {
	next.Undoes, next.UndoRound = failed.Undoes, failed.UndoRound
	u.d.attempts.edit(u.d.attempts.get(failed.Undoes)).UndoneBy = next.N
}

// visitUndoing does for an undoing attempt what the flow does for its own.
func (u *undoing) visitUndoing(t *state.Task, node *plan.Node) {
	d := u.d
	switch {
	case t.Open():
		d.act(t, node)
	case t.Settled:
	case !t.Status.Successful() && !t.NoRetry && hasRetryLeft(t, node):
		d.step(t, func() { d.retryAutomatically(t, node) })
	default:
		d.markSettled(t)
		subject := d.attempts.get(t.Undoes)
		if t.Status.Successful() {
			u.markUndone(subject)
		} else {
			u.failed(t, "the undoing %s is %s with the reason '%s'", t.Name(), t.Status, cmp.Or(t.Reason, "null"))
		}
		u.undoNext(batchOf(subject))
	}
}

// giveUp keeps an undoing attempt from being tried again in this round. Other failures change nothing any more.
func (u *undoing) giveUp(t *state.Task, reason string) {
	if t == nil || t.Undoes == 0 {
		return
	}
	if t.NoRetry = true; t.Open() {
		u.d.fail(t, model.TaskFailedWithTerminalError, reason)
	} else {
		u.d.agenda.add(t)
	}
}

// markUndone marks every attempt that has the subject's effect, those of its skill's other versions too.
func (u *undoing) markUndone(subject *state.Task) {
	u.Undid = true
	attempts := []*state.Task{subject}
	if subject.FirstAttempt != 0 || subject.Retried || subject.Retired || u.d.run.Generation > 0 {
		ref := subject.PlanRef()
		attempts = u.d.Select(state.Select{Refs: []string{ref, ref + state.RetiredMark}, Pass: subject.Pass, InPass: true})
	}
	for _, t := range attempts {
		if !t.Undone && t.Undoes == 0 && effectOf(t) == effectOf(subject) {
			u.d.attempts.edit(t).Undone = true
		}
	}
}
