package decider

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// children starts other runs, sends them orders and follows their reports.
type children struct{ d *Decision }

// report gives the run's status.
func (d *Decision) report(to state.TaskAddress) *state.Report {
	r := &d.run
	report := &state.Report{
		To: to, LaunchID: r.ID, Key: r.Key, ID: r.ID, Name: r.Name, Version: r.Version, Status: r.Status, Reason: r.Reason,
		Revision: r.Revision, Generation: r.Generation, Stamp: r.Stamp, StampGeneration: r.StampGeneration,
		Undoable: d.undoing.undoable(), Compensation: r.Undo.Status, Tokens: r.Tokens.All(),
	}
	if r.Tokens.OverBudget != r.Key && r.Status == model.WorkflowFailed {
		report.OverBudget = r.Tokens.OverBudget
	}
	if d.ended() {
		report.Output, report.Masked = d.Open(r.Output).Bytes(), r.Masked
	}
	return report
}

// send tells an attempt's child to stop or go on, and from then on ignores what it reported before it obeyed.
func (c *children) send(t *state.Task, order *state.Order) {
	t.Child.Stamp = c.d.run.LastMessage + 1
	order.To, order.ToID, order.From, order.Stamp = cmp.Or(t.Child.Key, t.Child.ForeignKey), t.Child.ID, t.Address(), t.Child.Stamp
	c.d.send(&state.Message{Namespace: t.Child.Namespace, Order: order})
}

// stop terminates the child of an attempt that is ending without it.
// A child that has not reported yet is stopped when it does.
func (c *children) stop(t *state.Task, reason string) {
	if t.Child.Started() {
		c.send(t, &state.Order{Reason: reason, Undo: c.d.undoing.forStopped(t)})
	}
}

func (c *children) parentEndedReason() string {
	return parentEndedReason(c.d.run.Status, c.d.run.Reason)
}

func parentEndedReason(status model.WorkflowStatus, reason string) string {
	if reason == "" {
		return "Parent workflow has been terminated with status " + string(status)
	}
	return "Parent workflow has been terminated with reason: " + reason
}

// ApplyReport applies the report of a run that this one launched.
type ApplyReport struct{ Report *state.Report }

func (h *ApplyReport) apply(d *Decision) error {
	report := h.Report
	if report.To.N == 0 {
		d.children.failureWorkflowRefused(report)
		return nil
	}
	t := d.attempts.find(report.To.N)
	awaited := d.children.awaits(t, report.LaunchID)
	if awaited { // also a replaced child's tokens have been spent
		t = d.children.countTokens(t, report)
	}
	if d.children.stopIfReplaced(report, t) {
		return nil
	}
	if !awaited {
		if stop := StopOrphan(report); stop != nil {
			d.send(stop)
		}
		return nil
	}
	if d.undoing.hear(t, report) {
		return nil
	}
	t = d.attempts.latest(t)
	waiting := t.Open() && !d.run.Over()
	switch {
	case report.Refusal != "" && report.Stamp != 0: // the child to retry has been removed, so a new one does its work
		if waiting && report.Stamp == t.Child.Stamp {
			d.step(d.attempts.edit(t), func() { d.reopening.reset(t) })
		}
	case report.Refusal != "":
		// Two nodes may carry one launch, and only one of them be refused.
		if waiting && (!t.Child.Started() || report.Lost) {
			d.fail(d.attempts.edit(t), model.TaskFailed, report.Refusal)
		}
	case report.Detached:
		if waiting {
			d.succeed(d.attempts.edit(t), jsonv.NewObject("workflowId", report.ID))
		}
	case !t.Child.Started(), report.Revision > t.Child.Revision && report.Stamp >= t.Child.Stamp:
		d.children.follow(t, report, waiting)
	}
	return nil
}

// Launches returns what the decision has sent for the children in this namespace that it still waits for.
func (d *Decision) Launches() (launches []*state.Launch) {
	if d.run.Over() || d.run.Removal != state.Present || d.change.Erase {
		return nil
	}
	for _, sent := range d.change.Sent {
		launch := sent.Message.Launch
		if launch == nil || launch.Relation != state.Child || sent.Message.Namespace != "" {
			continue
		}
		if t := d.attempts.find(launch.From.N); t != nil && t.Open() && t.Child.ID == launch.ID {
			launches = append(launches, launch)
		}
	}
	return launches
}

// ApplyFirstReport takes back one of the decision's Launches, whose child will be stored with this Change, and applies that child's report.
type ApplyFirstReport struct {
	Report *state.Report
	// Time is that of the child's step.
	Time int64
}

func (a *ApplyFirstReport) apply(d *Decision) error {
	d.Now = max(d.Now, a.Time)
	d.change.Sent = slices.DeleteFunc(d.change.Sent, func(sent state.Envelope) bool {
		return sent.Message.Launch != nil && sent.Message.Launch.ID == a.Report.LaunchID
	})
	return (&ApplyReport{a.Report}).apply(d)
}

// awaits reports whether an attempt, which may be nil, is still the one that started a child.
func (c *children) awaits(t *state.Task, launchID string) bool {
	if t == nil || t.Child.ID != launchID || c.d.run.Removal != state.Present {
		return false
	}
	return t.Open() || !c.d.dropped(t)
}

// StopOrphan returns the order that stops a child which started after its parent's attempt was gone, or nil.
// A child that someone has reopened runs on alone.
func StopOrphan(report *state.Report) *state.Message {
	if report.Refusal != "" || report.Detached || report.Status.Terminal() || report.Generation > 0 || report.Stamp > 0 {
		return nil
	}
	return &state.Message{Namespace: report.Sender, Order: &state.Order{
		To: report.Key, ToID: report.ID, From: report.To, Stamp: 1, Reason: "Parent workflow no longer waits for this workflow",
	}}
}

// follow brings a SUB_WORKFLOW attempt up to date with its child.
func (c *children) follow(t *state.Task, report *state.Report, waiting bool) {
	t = c.d.attempts.edit(t)
	unheard := !t.Child.Started()
	reopened := report.Generation > max(t.Child.Generation, report.StampGeneration)
	t.Child.Revision, t.Child.Generation = report.Revision, report.Generation
	if t.Child.Namespace == "" {
		t.Child.Key = report.Key
	} else {
		c.noteForeign(t, report.Key)
	}
	switch {
	case waiting:
	case t.Open():
		return // the run has ended, and cancelling this attempt will stop the child
	case reopened && c.stillMatters(t) && !c.d.undoing.hasBegun():
		c.d.reopening.forChild(t)
	case reopened && c.stillMatters(t), unheard && !reopened && (!report.Status.Terminal() || report.Undoable):
		c.stop(t, c.parentEndedReason())
		return
	default:
		return
	}
	c.d.running(t)
	t.CallbackAfter, t.OverBudget = 0, report.OverBudget
	c.d.maskArrived(report.Output, report.Masked)
	output := jsonv.NewObject("subWorkflowId", report.ID).SetAll(jsonv.Raw(report.Output))
	output.Set("subWorkflowId", report.ID)
	t.Output = state.Payload{Data: jsonv.Encode(output)}
	switch {
	case !report.Status.Terminal():
		c.d.undoing.letGo(t)
	case report.Status == model.WorkflowCompleted && report.Compensation != "":
		c.d.fail(t, model.TaskFailed, fmt.Sprintf("Sub workflow %s has completed, but its compensation is %s", report.ID, report.Compensation))
	case report.Status == model.WorkflowCompleted:
		t.Reason = ""
		c.d.finish(t, model.TaskCompleted)
	default:
		c.d.fail(t, childOutcomes[report.Status],
			fmt.Sprintf("Sub workflow %s.%d/%s failure reason: %s", report.Name, report.Version, report.ID, cmp.Or(report.Reason, "null")))
	}
}

// stillMatters reports whether an ended attempt's outcome could yet change its run's.
// Another namespace cannot reopen a run by reopening its child.
func (c *children) stillMatters(t *state.Task) bool {
	return t.Child.Namespace == "" && !t.Retried && !t.Rewound && t.Undoes == 0 && !c.d.upgrades.wasOptional(t) && !c.d.boundaries.absorbed(t) && !c.d.skills.outdated(t)
}

var childOutcomes = map[model.WorkflowStatus]model.TaskStatus{
	model.WorkflowFailed:     model.TaskFailed,
	model.WorkflowTimedOut:   model.TaskTimedOut,
	model.WorkflowTerminated: model.TaskCanceled,
}

// ApplyOrder applies an order from the run's parent.
type ApplyOrder struct{ Order *state.Order }

func (o *ApplyOrder) apply(d *Decision) error {
	order := o.Order
	switch {
	case d.run.Removal != state.Present:
		if order.NeedsAnswer() {
			d.send(OrderRefusal(order))
		}
		return nil
	case order.Stamp <= d.run.Stamp:
		return nil
	case order.Retry:
		if u := &d.undoing; u.Active() && !u.Possible { // it only waits for its workers, and its end would undo the parent's retry
			d.end(ending{status: model.WorkflowTerminated, reason: u.Ending.Reason, quiet: true})
		}
		if d.ended() && (d.run.Status != model.WorkflowCompleted || d.undoing.Undid) && d.undoing.refuseReopening("retry") == nil {
			if flaw := d.reopening.retry(true); flaw != "" {
				d.end(ending{status: model.WorkflowFailed, reason: flaw})
			}
		}
		d.reportDue = true
	case order.Undo != nil:
		d.undoing.obey(order)
	case !d.ended():
		pending := d.reportDue
		d.end(ending{status: model.WorkflowTerminated, reason: order.Reason, quiet: true})
		d.reportDue = pending // the parent knows
	}
	d.run.Stamp, d.run.StampGeneration = order.Stamp, d.run.Generation
	return nil
}

// OrderRefusal answers an order to retry or undo a child that has been removed.
func OrderRefusal(order *state.Order) *state.Message {
	return &state.Message{Namespace: order.Sender, Report: &state.Report{
		To: order.From, LaunchID: order.ToID, Stamp: order.Stamp, Refusal: "Sub workflow " + order.ToID + " has been removed",
	}}
}

// Replaced reports whether a parent has given a child's work to another attempt. t is the attempt that started the child,
// or nil if that is gone: by a restart or a rerun or, in a run that has had neither, by keepLastN.
func Replaced(childID string, parent *state.Run, t *state.Task) bool {
	if t == nil {
		return parent.Generation > 0
	}
	return t.Retried || t.Rewound || t.Child.ID != childID
}

const replacedReason = "Parent workflow has replaced this workflow"

// dismiss stops the child of an attempt that is being replaced, in case someone has reopened it.
func (c *children) dismiss(t *state.Task) {
	if t.Child.Generation > 0 && t.Child.Started() {
		c.send(t, &state.Order{Reason: replacedReason, Undo: &state.UndoOrder{GraceMillis: defaultGraceMillis}})
	}
}

// stopIfReplaced stops a child that was reopened just as it was replaced, and reports whether it did.
func (c *children) stopIfReplaced(report *state.Report, t *state.Task) bool {
	reopened := report.Generation > 0 && !report.Status.Terminal()
	if !reopened || c.d.run.Removal != state.Present || !Replaced(report.ID, &c.d.run, t) {
		return false
	}
	c.d.send(&state.Message{Namespace: report.Sender, Order: &state.Order{
		To: report.Key, ToID: report.ID, From: report.To, Stamp: c.d.run.LastMessage + 1, Reason: replacedReason,
		Undo: &state.UndoOrder{GraceMillis: defaultGraceMillis},
	}})
	return true
}
