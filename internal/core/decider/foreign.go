package decider

import (
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// A foreign child is a run of another namespace than its parent's. The two exchange the usual messages, each addressed
// to the other's namespace. Neither holds the other's key where a reader would look for one of its own store.

// callerLabel is the label that names a foreign child's calling namespace.
const callerLabel = "caller"

// A parent asks after its foreign child at growing intervals. The other namespace may be deleted, or restored from
// a backup, with the child's report still in its outbox.
const firstAskMillis, lastAskMillis = 15_000, 3_600_000

// ownerOf returns the namespace in which a SUB_WORKFLOW's input asks for its child, or "" for the run's own.
func (c *children) ownerOf(input any) string {
	if owner := text(input, "subWorkflowNamespace"); owner != c.d.Namespace {
		return owner
	}
	return ""
}

// launchForeign sends a launch without all that only means something in this namespace.
func (c *children) launchForeign(owner string, launch *state.Launch, request *jsonv.Object) {
	labels := asObject(jsonv.Get(request, "labels")).Clone()
	labels.Set(callerLabel, c.d.Namespace)
	request.Set("labels", labels)
	request.Delete("taskToDomain")
	launch.Secrets, launch.Mocked, launch.Vetted = nil, nil, true
	launch.Request = expr.Disarm(c.encodeRequest(request), expr.AnySecret)
	c.d.send(&state.Message{Namespace: owner, Launch: launch})
}

// screen says why a payload may not cross between namespaces, or returns "". A dynamic fork or a sub-workflow
// on the other side could take code from it, and would run that with its own secrets and grants.
func (d *Decision) screen(what string, payload []byte) (flaw string) {
	if d.AdminOnlyIn == nil {
		return ""
	}
	if brings := d.AdminOnlyIn(payload); brings != "" {
		return what + " brings " + brings + ", which may not pass from one namespace to another"
	}
	return ""
}

// reportToParent sends the run's status.
func (d *Decision) reportToParent() {
	report := d.report(d.run.ParentAttempt())
	if d.run.Caller.Namespace != "" {
		report.Output, report.Reason = expr.Disarm(report.Output, expr.AnySecret), expr.DisarmText(report.Reason)
		if flaw := d.screen("The output", report.Output); flaw != "" {
			report.Output = nil
			if report.Status == model.WorkflowCompleted {
				report.Status, report.Reason = model.WorkflowFailed, flaw
			}
		}
	}
	d.send(&state.Message{Namespace: d.run.Caller.Namespace, Report: report})
}

// noteForeign records a foreign child's key, and when to ask after it.
func (c *children) noteForeign(t *state.Task, key state.Key) {
	t.Child.ForeignKey = key
	t.Child.AskAt = c.d.Now + min(max(c.d.Now-t.ScheduledTime, firstAskMillis), lastAskMillis)
}

// askIfDue asks after an open attempt's foreign child.
func (c *children) askIfDue(t *state.Task) {
	if t.Child.AskAt == 0 || c.d.Now < t.Child.AskAt {
		return
	}
	c.noteForeign(t, t.Child.ForeignKey)
	c.ask(t)
}

func (c *children) ask(t *state.Task) {
	c.d.send(&state.Message{Namespace: t.Child.Namespace, Order: &state.Order{To: t.Child.ForeignKey, ToID: t.Child.ID, From: t.Address(), Ask: true}})
}

// LossReport answers a parent that has asked after a child of which nothing is left.
func LossReport(ask *state.Order, owner string) *state.Message {
	return &state.Message{Namespace: ask.Sender, Report: &state.Report{
		To: ask.From, LaunchID: ask.ToID, Lost: true, Refusal: "Sub workflow " + ask.ToID + " no longer exists in the namespace " + owner,
	}}
}

// Remind has a child report to its parent again.
type Remind struct{}

func (Remind) apply(d *Decision) error {
	d.reportDue = d.reportDue || d.run.Removal == state.Present
	return nil
}
