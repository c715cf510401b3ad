package decider

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/model"
)

// undoing takes back the effects of a run's tasks, in rounds. A round is the wind-down before an ending, or the
// compensation of a run that has ended. While one is under way the flow stands still, and the agenda comes here instead:
//
//  1. Stopping (undo_stop.go, undo_halted.go) cancels the open attempts, and waits for those that may still report.
//  2. Listing (undo_list.go) reads each attempt once, and puts what must be undone in lists, the last to end first.
//  3. Undoing (undo_tasks.go) works through the run's list, and through those of a FOR_EACH's batches side by side.
//     A child undoes its own tasks, on an order (undo_children.go).
//
// Nothing is noted for it while the flow goes forward, but that there may be something to undo.
// Reopening a run afterwards is in undo_reopen.go, and what an undoing task's expressions see in undo_expressions.go.
type undoing struct {
	d *Decision
	// RunUndo is in the run's header.
	*state.RunUndo
	// halted are the held attempts with a compensate that this decision has cancelled, as they were before.
	halted []state.Task
}

// defaultGraceMillis is how long a wind-down waits for held tasks after a failure.
const defaultGraceMillis = model.DefaultGraceSeconds * 1000

// arm notes that the run may come to have something to undo, which its parent must know too.
func (u *undoing) arm() {
	if !u.Possible {
		u.Possible, u.d.reportDue = true, true
	}
}

// starting is told of each new attempt's task.
func (u *undoing) starting(node *plan.Node) {
	if node.Compensation != nil {
		u.arm()
	}
}

// adopted is told of a plan that the run follows from now on, whose compensates also cover what has already run.
func (u *undoing) adopted(p *plan.Plan) {
	if u.d.run.Begun && p.Compensates() {
		u.arm()
		u.Clean = false
	}
}

// compensationOf returns the task that undoes an attempt, or nil. For the run's own tasks the present plan says which.
func (u *undoing) compensationOf(t *state.Task) *plan.Node {
	var node *plan.Node
	switch {
	case t.Undoes != 0 || t.IsSkill():
	case t.Forked():
		node = u.d.node(t)
	case t.Fork != 0 || t.InSkill != 0:
		node = u.d.Plan(t.Plan).Node(t.PlanRef())
	default:
		node = u.d.plan().Node(t.PlanRef())
	}
	if node == nil {
		return nil
	}
	return node.Compensation
}

// holdsBack begins a wind-down in place of an ending that calls for one, and reports whether the run stays open.
func (u *undoing) holdsBack(e ending) bool {
	failure := e.status == model.WorkflowFailed || e.status == model.WorkflowTimedOut || e.cause != nil
	switch {
	case e.woundDown:
		u.Children = true
	case !failure:
		u.interrupt()
		u.Children = false
	case u.Active(): // the first cause stands
		return true
	default:
		u.Children = u.d.plan().Def.CompensatesOnFailure()
		if u.Children && u.Possible {
			u.windDown(e, defaultGraceMillis, false)
			return true
		}
		if u.Possible {
			u.Ending.Cause = model.Value(e.cause).N
		}
	}
	return false
}

// windDown begins the round before an ending.
func (u *undoing) windDown(e ending, graceMillis int64, allHeld bool) {
	run := &u.d.run
	u.beginRound()
	u.Ending = state.Ending{Status: e.status, Reason: clipReason(e.reason), Quiet: e.quiet}
	if e.cause != nil {
		u.Ending.Cause = e.cause.N
	}
	if u.AllHeld = allHeld; graceMillis > 0 {
		u.GraceUntil = u.d.Now + graceMillis
	}
	run.Status, run.Waiting = model.WorkflowRunning, false
	u.reprieve()
	// Nothing is handed out from this commit on, however many attempts there are to look at.
	u.d.change.DropWork = u.d.change.DropWork || u.d.before != nil && run.Unsettled > 0
}

func (u *undoing) beginRound() {
	u.d.skills.trackLastOwn()
	u.Round++
	u.Phase, u.Flaw, u.FlawIn, u.Clean, u.d.run.UpdateTime = state.Stopping, "", 0, false, u.d.Now
	if u.Possible {
		u.show(model.CompensationRunning)
	}
}

// proceed takes the round a step further when the agenda is empty. It reports false if there is only waiting left.
func (u *undoing) proceed() bool {
	switch {
	case u.d.run.Draining:
		u.d.drain()
	case u.Phase == state.Listing:
		u.list()
	case u.Phase == state.Undoing:
		return false
	case !u.Swept:
		u.sweep()
	case len(u.d.Select(state.Select{Open: true, Limit: 1})) > 0, u.awaitsHalted():
		return false
	case u.Possible:
		u.Phase, u.Cursor, u.GraceUntil = state.Listing, 0, 0
	default:
		u.finish()
	}
	return true
}

// visit is the agenda's, for a pending attempt during a round.
func (u *undoing) visit(t *state.Task, node *plan.Node) {
	switch {
	case t.Undoes != 0 && t.UndoRound == u.Round:
		u.visitUndoing(t, node)
	case t.Open():
		u.stop(t, node)
	case t.UndoRound == u.Round && t.Type == model.TypeForEach && t.Child.ID == "":
		u.undoBatches(t)
	}
}

// finish ends a round that has done all it can.
func (u *undoing) finish() {
	held := u.Ending
	switch {
	case u.Flaw != "":
		u.show(model.CompensationFailed)
	case u.Undid:
		u.show(model.CompensationCompleted)
	default:
		u.show("")
	}
	u.Clean = u.Clean && u.Flaw == ""
	u.endRound()
	if u.d.ended() {
		u.d.run.UpdateTime, u.d.reportDue = u.d.Now, true
		u.d.emit(Compensated, u.d.attempts.find(u.Ending.Cause))
		return
	}
	u.Ending = state.Ending{Cause: held.Cause}
	u.d.end(ending{status: held.Status, reason: held.Reason, cause: u.d.attempts.find(held.Cause), quiet: held.Quiet, woundDown: true})
}

// failed notes that an undoing has failed for good. t, unless nil, is the attempt to look at.
func (u *undoing) failed(t *state.Task, format string, args ...any) {
	const maxFlaw = 1000
	if u.Flaw == "" {
		u.Flaw, u.FlawIn = clip(fmt.Sprintf(format, args...), maxFlaw), model.Value(t).N
	}
}

func (u *undoing) endRound() {
	u.Phase, u.Cursor, u.Swept, u.GraceUntil, u.AskAt, u.AllHeld, u.ByHand, u.Skip = "", 0, false, 0, 0, false, false, nil
}

// interrupt gives up the round under way, if there is one.
func (u *undoing) interrupt() {
	if !u.Active() {
		return
	}
	if u.Status != "" {
		u.failed(nil, "the workflow was terminated before its tasks were undone")
		u.show(model.CompensationFailed)
	}
	u.endRound()
	u.Ending, u.Clean = state.Ending{}, false
}

// abandon terminates the compensation of a run whose status stays as it is.
func (u *undoing) abandon() {
	u.interrupt()
	run := &u.d.run
	u.Children, run.Draining, run.UpdateTime = false, true, u.d.Now
	u.d.change.DropWork, u.d.reportDue = true, true
	u.d.emit(Compensated, nil)
}

// show sets the run's compensation, and the tag that it is searched by.
func (u *undoing) show(status model.Compensation) {
	switch status {
	case u.Status:
	case "":
		u.d.tags.drop(query.Compensation.Tag())
	default:
		u.d.tags.put(state.Tag{Name: query.Compensation.Tag(), Text: string(status)})
	}
	u.Status = status
}

// refuseIfUndoing refuses what would change the flow of a run during a round.
func (d *Decision) refuseIfUndoing(verb string) error {
	switch {
	case !d.run.Undo.Active():
		return nil
	case d.ended():
		return fault.Conflict("cannot %s workflow %s: its compensation is RUNNING", verb, d.run.ID)
	}
	return fault.Conflict("cannot %s workflow %s: it is winding down, and will end %s", verb, d.run.ID, d.run.Undo.Ending.Status)
}

// Cancel winds a run down, and ends it TERMINATED.
type Cancel struct {
	Reason       string
	GraceSeconds int64
}

func (c Cancel) apply(d *Decision) error {
	switch {
	case c.GraceSeconds < 0:
		return fault.Invalid("graceSeconds must not be negative, and is %d", c.GraceSeconds)
	case d.run.Status == model.WorkflowTerminated:
		return nil
	}
	if err := d.requireOpen("cancel"); err != nil || d.undoing.Active() {
		return err
	}
	if d.run.Status == model.WorkflowPaused {
		must(0, Resume{}.apply(d))
	}
	e := ending{status: model.WorkflowTerminated, reason: cmp.Or(c.Reason, "The workflow was cancelled"), quiet: true}
	d.undoing.windDown(e, millis(c.GraceSeconds), true)
	return nil
}

// maxSkips keeps a run's header small.
const maxSkips = 1000

// Compensate undoes what is not yet undone of a run that has ended.
type Compensate struct {
	// Skip names undoings that were done by hand, or their tasks.
	Skip []string
}

func (c Compensate) apply(d *Decision) error {
	u := &d.undoing
	if err := d.refuseIfUndoing("compensate"); err != nil {
		return err
	}
	switch {
	case !d.ended():
		return fault.Conflict("cannot compensate workflow %s: it is still %s. Cancel it instead", d.run.ID, d.run.Status)
	case len(c.Skip) > maxSkips:
		return fault.Invalid("skip lists %d names, and the limit is %d", len(c.Skip), maxSkips)
	case d.Now < d.run.ReservedUntil:
		return fault.Conflict("cannot compensate workflow %s: one of its sub-workflows is being reopened", d.run.ID)
	}
	found, unknown := u.survey(c.Skip)
	switch {
	case !found && u.Status != model.CompensationFailed:
		return fault.Conflict("cannot compensate workflow %s: it has nothing to undo", d.run.ID)
	case len(unknown) > 0: // going on would do again what was done by hand
		return fault.Invalid("skip: workflow %s has no undoing %.100q left to do", d.run.ID, unknown[0])
	}
	if len(c.Skip) > 0 && !d.actor.IsAdmin() {
		if err := d.protect("skipping that undoing", u.approvalSkippedBy(c.Skip)); err != nil {
			return err
		}
	}
	u.compensate(true)
	u.Skip = slices.Clone(c.Skip)
	return nil
}

// compensate begins a round on a run that has ended.
func (u *undoing) compensate(byHand bool) {
	u.beginRound()
	u.Swept, u.ByHand, u.d.reportDue = true, byHand, true
	if u.Halted || u.d.run.Draining { // which may halt more
		u.GraceUntil = u.d.Now + defaultGraceMillis
	}
}
