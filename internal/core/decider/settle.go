package decider

import (
	"cmp"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// settle moves the flow past an attempt that has ended: to a retry, to what follows, or to the run's end.
func (d *Decision) settle(t *state.Task, node *plan.Node) {
	node = d.upgrades.renewed(t, node)
	if t.Each.Succeeded+t.Each.Failed < t.Each.Started || strings.Contains(t.Members, string(state.MemberRunning)) {
		d.boundaries.haltWithin(t, 0, "")
	}
	if !t.Status.Successful() {
		switch {
		case d.endsOverBudget(t):
			d.end(ending{status: model.WorkflowFailed, reason: t.Reason, cause: t})
			return
		case hasRetryLeft(t, node):
			d.retryAutomatically(t, node)
			return
		case node.Task.Optional:
			t.InDoubt, t.Status = t.MayHaveActed(), model.TaskCompletedWithErrors
		case !node.Task.Permissive:
			status := cmp.Or(endings[t.Status], model.WorkflowFailed)
			d.giveUp(t, status, failureSentence(t, string(status)))
			return
		}
	}
	if node.Kind == model.TypeWait && t.ReadyAt != 0 {
		d.Now = max(d.Now, t.EndTime+1) // clients order a WAIT and its successors by time
	}
	d.goPast(t)
	d.markSettled(t)
	d.notePassed(t)
	d.agenda.wakeWaiters(t)
	d.boundaries.checkUnit(t)
}

func hasRetryLeft(t *state.Task, node *plan.Node) bool {
	return t.Status.Retriable() && !t.Rejected && t.RetryCount < node.Retries()
}

// endings are the statuses, other than FAILED, that an unsuccessful attempt gives its run.
var endings = map[model.TaskStatus]model.WorkflowStatus{model.TaskTimedOut: model.WorkflowTimedOut, model.TaskCanceled: model.WorkflowTerminated}

func (d *Decision) markSettled(t *state.Task) {
	t.Settled, t.Pending = true, false
	d.run.Unsettled--
	for _, pass := range slices.Backward(t.Scope) {
		d.attempts.edit(d.attempts.get(pass.Loop)).Loop.Unsettled--
	}
}

// wakeWaiters wakes the operators that wait for a task's last attempt.
func (a *agenda) wakeWaiters(t *state.Task) {
	if t.Forked() {
		a.d.forks.childEnded(a.d.attempts.edit(a.d.attempts.get(t.Fork)), t)
	}
	a.wakeJoins(t)
	for _, pass := range t.Scope {
		loop := a.d.attempts.edit(a.d.attempts.get(pass.Loop))
		if answersFor(pass, t) && !t.Status.Successful() && loop.Loop.Failed == 0 {
			loop.Loop.Failed = t.N
		}
		if loop.Loop.Unsettled == 0 {
			a.wake(loop)
		}
	}
}

// answersFor reports whether a permissive failure of t is the loop's to report, with no other loop or boundary between them.
func answersFor(pass state.Pass, t *state.Task) bool {
	return pass == t.Scope.Innermost() && t.Boundary < pass.Loop
}

func (a *agenda) wakeJoins(t *state.Task) {
	p, outside := a.d.skills.planOf(t)
	if !t.IsSkill() {
		a.wakeJoinsOn(p, t.Ref, t.Scope, outside)
	} else if after := t.Skill.Anchor.After; after != "" { // joins wait for the skills after their tasks
		for _, ref := range p.Node(after).Endings() {
			a.wakeJoinsOn(p, ref, t.Scope, 0)
		}
	}
}

// wakeJoinsOn wakes the joins of a plan that wait for a ref in a scope, of which the first passes are outside the plan.
func (a *agenda) wakeJoinsOn(p *plan.Plan, ref string, scope state.Scope, outside int) {
	for _, join := range p.JoinsOn(ref) {
		depth := outside + len(join.Loops)
		if depth == outside || depth <= len(scope) && a.d.attempts.get(scope[depth-1].Loop).Ref == join.Loops[len(join.Loops)-1].Ref {
			a.wake(graph.NewestIn(a.d, join.Ref, scope[:depth]))
		} else {
			a.wakeAll(join)
		}
	}
}
