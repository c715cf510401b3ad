package decider

import (
	"strconv"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// forStopped returns what a child whose attempt ends without it does about its own tasks. It is nil if that keeps them.
func (u *undoing) forStopped(t *state.Task) *state.UndoOrder {
	undoes := u.Children
	if !u.d.ended() {
		undoes = u.Active() || u.d.plan().Def.CompensatesOnFailure()
	}
	if !undoes || t.Status == model.TaskCompleted {
		return nil
	}
	order := &state.UndoOrder{Ended: true, Awaited: u.Active(), GraceMillis: defaultGraceMillis}
	if !u.d.ended() && u.haltedItem(t) != nil { // the child waits for its workers, and its end says that they are done
		t.Child.Undo.Cancelled, order.AllHeld, order.Awaited = true, true, true
	}
	return order
}

// cancelChild has an open attempt's child wind down as its parent does. One that has not reported yet is told when it does.
func (u *undoing) cancelChild(t *state.Task) {
	if !t.Child.Started() || t.Child.Undo.Cancelled {
		return
	}
	t.Child.Undo.Cancelled = true
	order := &state.UndoOrder{Awaited: true, AllHeld: u.AllHeld || u.standsForChild(t), GraceMillis: max(u.GraceUntil-u.d.Now, 0)}
	u.d.children.send(t, &state.Order{Reason: parentEndedReason(u.Ending.Status, u.Ending.Reason), Undo: order})
}

// undoChild has an ended attempt's child undo its tasks, and waits for its report.
func (u *undoing) undoChild(t *state.Task) {
	t.UndoRound = u.Round
	order := &state.UndoOrder{Ended: true, ByHand: u.ByHand, Awaited: true, GraceMillis: defaultGraceMillis}
	u.d.children.send(t, &state.Order{Reason: "Parent workflow is being undone", Undo: order})
	if t.Child.Namespace != "" {
		u.askLater(t, firstAskMillis)
	}
}

// askLater notes when to ask after a foreign child, whose namespace may be deleted before it reports.
// Its attempt has ended, and so has no deadline of its own.
func (u *undoing) askLater(t *state.Task, millis int64) {
	item := state.RunItem{
		Kind: state.AskItems, ID: strconv.Itoa(t.N), List: u.listOf(state.Pass{}), Order: u.d.Now + millis, Seq: int64(t.N),
		Body: strconv.AppendInt(nil, millis, 10),
	}
	u.d.items.put(item)
	u.AskAt = earliest(u.AskAt, item.Order)
}

// askAfterChildren asks after a chunk of those that are due, at growing intervals.
func (u *undoing) askAfterChildren() {
	selection := state.RunItemSelect{Kind: state.AskItems, List: u.listOf(state.Pass{}), Limit: u.d.budget.chunk()}
	for _, item := range u.d.items.find(selection) {
		if item.Order > u.d.Now {
			break
		}
		t := u.d.attempts.get(int(item.Seq))
		u.d.children.ask(t)
		u.askLater(t, min(2*must(strconv.ParseInt(string(item.Body), 10, 64)), lastAskMillis))
	}
	u.AskAt, selection.Limit = 0, 1
	for _, first := range u.d.items.find(selection) {
		u.AskAt = first.Order
	}
}

// obey carries out a parent's order to wind down.
func (u *undoing) obey(order *state.Order) {
	d, undo := u.d, order.Undo
	e := ending{status: model.WorkflowTerminated, reason: order.Reason, quiet: true}
	reports := d.reportDue || undo.Awaited
	switch {
	case u.Active(): // its end is reported anyway
	case !d.ended() && (u.Possible || undo.AllHeld):
		u.windDown(e, undo.GraceMillis, undo.AllHeld)
		u.ByHand = undo.ByHand
	case !d.ended():
		e.woundDown = true
		d.end(e)
	case undo.Ended && u.undoable() && (undo.ByHand || u.Status != model.CompensationFailed):
		if found, _ := u.survey(nil); found || u.Status != "" {
			u.compensate(undo.ByHand)
		} else {
			u.Clean = true
		}
	}
	d.reportDue = reports
}

// undoable reports whether the run may have something left to undo.
func (u *undoing) undoable() bool { return u.Possible && (!u.Clean || u.Active()) }

// hear takes what a child's report says of undoing. It reports true if nothing else in the report matters.
func (u *undoing) hear(t *state.Task, report *state.Report) bool {
	if t.Undoes != 0 || report.Detached {
		return false
	}
	if report.Refusal != "" {
		return u.hearOfLoss(t, report)
	}
	fresh := report.Revision > t.Child.Revision && report.Stamp >= t.Child.Stamp
	heard := t.Child.Undo
	heard.Undoable = report.Undoable || heard.Undoable && !fresh // even a report that an order has overtaken may be the first to say so
	if fresh {
		heard.Compensation = report.Compensation
		heard.Terminated = report.Undoable && report.Status == model.WorkflowTerminated && report.Compensation == "" && (t.Open() || heard.Terminated)
	}
	if heard.Undoable {
		u.arm()
	}
	if heard.Undoable && !t.Child.Undo.Undoable {
		u.Clean = u.Clean && u.Active()
		u.d.keepPassesOf(t) // only its attempt leads to the child
	}
	// A child that was undone and is run again has new effects, which must be undone even if its attempt stays as it ended.
	runAgain := fresh && report.Generation > t.Child.Generation && t.Child.Undo.Compensation == model.CompensationCompleted
	if runAgain && t.Undone && !u.compensated(t) && !t.Retried && !t.Rewound && (u.hasBegun() || !u.d.children.stillMatters(t)) {
		t = u.d.attempts.edit(t)
		t.Undone = false
	}
	if heard != t.Child.Undo {
		t = u.d.attempts.edit(t)
		t.Child.Undo = heard
	}
	if !fresh || !report.Status.Terminal() || report.Compensation == model.CompensationRunning {
		return false
	}
	if heard.Cancelled || !t.Child.Started() { // one whose first report is its end gets no order
		u.answeredLate(t, false, nil)
	}
	if report.Compensation == model.CompensationCompleted {
		u.Undid = u.Undid || u.awaitsChild(t) || t.Open() && heard.Cancelled
		if t.Status == model.TaskCompleted && !t.Undone {
			t = u.d.attempts.edit(t)
			t.Undone = true
		}
	}
	if !u.awaitsChild(t) {
		return false
	}
	t = u.d.attempts.edit(t)
	t.Child.Revision, t.Child.Generation = report.Revision, report.Generation
	u.Clean = u.Clean && !report.Undoable
	if report.Compensation == model.CompensationFailed {
		u.failed(t, "the compensation of the sub-workflow %s of task %s is FAILED", report.ID, t.Name())
	}
	u.childEnded(t)
	return true
}

// compensated reports whether an attempt's own compensate has succeeded, which nothing that its child does takes back.
func (u *undoing) compensated(t *state.Task) bool {
	if t.UndoneBy == 0 {
		return false
	}
	by := u.d.attempts.find(t.UndoneBy)
	return by != nil && by.Status.Successful()
}

// hearOfLoss takes the answer to an order or a question whose child is gone.
func (u *undoing) hearOfLoss(t *state.Task, report *state.Report) bool {
	answersOrder := report.Stamp != 0 && report.Stamp == t.Child.Stamp
	answersQuestion := report.Lost && u.awaitsChild(t)
	switch {
	case !u.Active(), !answersOrder && !answersQuestion:
		return false
	case u.awaitsChild(t):
		t = u.d.attempts.edit(t)
		t.Child.Undo.Compensation = model.CompensationFailed
		u.failed(t, "the sub-workflow %s of task %s has been removed, and cannot be undone", t.Child.ID, t.Name())
		u.childEnded(t)
	case t.Open():
		u.d.markCancelled(u.d.attempts.edit(t), u.d.Now)
	}
	return true
}

func (u *undoing) awaitsChild(t *state.Task) bool {
	return u.Phase == state.Undoing && t.UndoRound == u.Round
}

func (u *undoing) childEnded(t *state.Task) {
	t.UndoRound = 0
	if t.Child.Namespace != "" {
		u.d.items.drop(state.AskItems, strconv.Itoa(t.N))
	}
	u.undoNext(batchOf(t))
}
