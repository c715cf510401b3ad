package decider

import (
	"fmt"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// report says how the run stands.
func (d *Decision) report(to state.TaskAddress) *state.Report {
	r := &d.run
	report := &state.Report{
		To: to, LaunchID: r.ID, Key: r.Key, ID: r.ID, Name: r.Name, Version: r.Version, Status: r.Status, Reason: r.Reason,
		Revision: r.Revision, Generation: r.Generation, Stamp: r.Stamp, StampGeneration: r.StampGeneration,
	}
	if d.ended() {
		report.Output, report.Masked = d.Open(r.Output).Bytes(), r.Masked
	}
	return report
}

// order tells a record's child to stop or go on, and from then on ignores what it reported before it obeyed.
func (d *Decision) order(t *state.Task, retry bool, reason string) {
	t.Child.Stamp = d.run.LastMessage + 1
	d.send(&state.Message{Order: &state.Order{
		To: t.Child.Key, ToID: t.Child.ID, From: t.Address(), Stamp: t.Child.Stamp, Retry: retry, Reason: reason,
	}})
}

// stopChild terminates the child of a record that is ending without it.
// A child that has not reported yet is stopped when it does.
func (d *Decision) stopChild(t *state.Task, reason string) {
	if t.Child.Key != 0 {
		d.order(t, false, reason)
	}
}

func (d *Decision) parentEndedReason() string {
	if d.run.Reason == "" {
		return "Parent workflow has been terminated with status " + string(d.run.Status)
	}
	return "Parent workflow has been terminated with reason: " + d.run.Reason
}

// ApplyReport applies the report of a run that this one launched.
type ApplyReport struct{ Report *state.Report }

func (h *ApplyReport) apply(d *Decision) error {
	report := h.Report
	if report.To.N == 0 {
		d.failureWorkflowRefused(report)
		return nil
	}
	t := d.find(report.To.N)
	if d.stopIfReplaced(report, t) {
		return nil
	}
	if t == nil || t.Child.ID != report.LaunchID || d.run.Removal != state.Present || !t.Open() && d.dropped(t) {
		if stop := StopOrphan(report); stop != nil {
			d.send(stop)
		}
		return nil
	}
	waiting := t.Open() && !d.ended()
	switch {
	case report.Refusal != "" && report.Stamp != 0: // the child to retry has been removed, so a new one does its work
		if waiting && report.Stamp == t.Child.Stamp {
			d.step(d.edit(t), func() { d.reset(t) })
		}
	case report.Refusal != "":
		// Two nodes may carry one launch, and only one of them be refused.
		if waiting && t.Child.Key == 0 {
			d.fail(d.edit(t), model.TaskFailed, report.Refusal)
		}
	case report.Detached:
		if waiting {
			d.succeed(d.edit(t), jsonv.NewObject("workflowId", report.ID))
		}
	case report.Revision > t.Child.Revision && report.Stamp >= t.Child.Stamp:
		d.follow(t, report, waiting)
	}
	return nil
}

// StopOrphan returns the order that stops a child which started after its parent's record was gone, or nil.
// A child that someone has reopened runs on alone.
func StopOrphan(report *state.Report) *state.Message {
	if report.Refusal != "" || report.Detached || report.Status.Terminal() || report.Generation > 0 || report.Stamp > 0 {
		return nil
	}
	return &state.Message{Order: &state.Order{
		To: report.Key, ToID: report.ID, From: report.To, Stamp: 1, Reason: "Parent workflow no longer waits for this workflow",
	}}
}

// follow brings a SUB_WORKFLOW record up to date with its child.
func (d *Decision) follow(t *state.Task, report *state.Report, waiting bool) {
	t = d.edit(t)
	unheard := t.Child.Key == 0
	reopened := report.Generation > max(t.Child.Generation, report.StampGeneration)
	t.Child.Key, t.Child.Revision, t.Child.Generation = report.Key, report.Revision, report.Generation
	switch {
	case waiting:
	case t.Open():
		return // the run has ended, and cancelling this record will stop the child
	case reopened && !t.Retried && !d.node(t).Task.Optional && !d.absorbed(t) && !d.outdated(t):
		d.reopenFor(t)
	case unheard && !reopened && !report.Status.Terminal():
		d.stopChild(t, d.parentEndedReason())
		return
	default:
		return
	}
	d.running(t)
	t.CallbackAfter = 0
	d.maskArrived(report.Output, report.Masked)
	output := overlay(jsonv.NewObject("subWorkflowId", report.ID), jsonv.Raw(report.Output))
	output.Set("subWorkflowId", report.ID)
	t.Output = state.Payload{Data: jsonv.Encode(output)}
	if report.Status == model.WorkflowCompleted {
		t.Reason = ""
		d.finish(t, model.TaskCompleted)
	} else if report.Status.Terminal() {
		d.fail(t, childOutcomes[report.Status],
			fmt.Sprintf("Sub workflow %s.%d/%s failure reason: %s", report.Name, report.Version, report.ID, orNull(report.Reason)))
	}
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
		if order.Retry {
			d.send(&state.Message{Report: RetryRefusal(order)})
		}
		return nil
	case order.Stamp <= d.run.Stamp:
		return nil
	case order.Retry:
		if d.ended() && d.run.Status != model.WorkflowCompleted {
			if flaw := d.retry(true); flaw != "" {
				d.end(ending{status: model.WorkflowFailed, reason: flaw})
			}
		}
		d.owesReport = true
	case !d.ended():
		owed := d.owesReport
		d.end(ending{status: model.WorkflowTerminated, reason: order.Reason, quiet: true})
		d.owesReport = owed // the parent knows
	}
	d.run.Stamp, d.run.StampGeneration = order.Stamp, d.run.Generation
	return nil
}

// RetryRefusal answers an order to retry a child that has been removed.
func RetryRefusal(order *state.Order) *state.Report {
	return &state.Report{To: order.From, LaunchID: order.ToID, Stamp: order.Stamp, Refusal: "Sub workflow " + order.ToID + " has been removed"}
}
