package decider

import (
	"time"

	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// CallLeaseMillis is how long a call may go without a heartbeat before the same attempt is made again.
const CallLeaseMillis = 9000

// calledTask, of any outgoing type, waits in a queue: the call itself never happens inside a decision.
type calledTask struct{ ordinary }

func (calledTask) input(d *Decision, t *state.Task, node *plan.Node) *jsonv.Object {
	input := d.expressions.parameters(t, node)
	input.Set("asyncComplete", node.Task.AsyncComplete)
	return input
}

func (calledTask) open(*Decision, *state.Task, *plan.Node) {}

// Called brings the outcome of a request that the server made for a task.
type Called struct {
	// Claim is the attempt as it was claimed.
	Claim *state.Task
	// Again, if above 0, is the time to the attempt's next call.
	Again      time.Duration
	Failed     bool
	Terminal   bool
	InDoubt    bool
	Reason     string
	Output     []byte
	KeepOutput bool
	// Masked are keys in Output that the run must hide.
	Masked []string
	// Tokens count even if the outcome comes too late. OverBudget is the run whose maxTokens kept the request from being made.
	Tokens     model.TokenUsage
	OverBudget state.Key
}

func (c *Called) apply(d *Decision) error {
	t := d.countCall(c)
	if t != nil && t.Resets == c.Claim.Resets {
		d.undoing.answeredLate(t, !c.Failed, c.Output)
	}
	if t == nil || t.Called || t.Resets != c.Claim.Resets || t.Rounds != c.Claim.Rounds {
		return nil
	}
	if d.run.Over() || !t.Open() {
		c.settleIntent(d, t)
		return nil
	}
	if t.Intent != nil && t.Intent.Claim > c.Claim.PollCount { // this outcome says nothing of a later claim's change
		return nil
	}
	t = d.attempts.edit(t)
	d.running(t)
	if c.isCertain() {
		t.Intent = nil
	}
	t.Reason, t.OverBudget = "", c.OverBudget
	if !c.KeepOutput {
		t.Output = state.Payload{Data: c.Output}
		d.maskArrived(c.Output, c.Masked)
	}
	switch {
	case c.Failed:
		t.InDoubt = t.InDoubt || c.InDoubt
		status := model.TaskFailed
		if c.Terminal {
			status = model.TaskFailedWithTerminalError
		}
		d.fail(t, status, c.Reason)
	case c.Again > 0:
		wait := max(c.Again.Milliseconds(), 1)
		t.Called, t.Rounds, t.Reason, t.CallbackAfter = true, t.Rounds+1, clipReason(c.Reason), (wait+999)/1000
		t.InDoubt = true // however it ends, a call was made
		d.delay(t, wait)
		d.undoing.letGo(t)
	case d.node(t).Task.AsyncComplete:
		t.Called = true
		d.early.use(t, d.node(t))
		d.undoing.letGo(t)
	default:
		d.finish(t, model.TaskCompleted)
	}
	return nil
}

func (c *Called) isCertain() bool { return !c.InDoubt && c.Again == 0 }

// settleIntent notes an outcome that has come too late for its attempt, so that a retry need not be in doubt.
func (c *Called) settleIntent(d *Decision, t *state.Task) {
	if inheritedIntent(t) == nil || t.Intent.Claim != c.Claim.PollCount || !c.isCertain() || d.run.Removal != state.Present {
		return
	}
	t = d.attempts.edit(t)
	t.Intent = nil
	if !c.Failed {
		t.Intent, t.Output = &state.Intent{Made: true}, state.Payload{Data: c.Output}
		d.maskArrived(c.Output, c.Masked)
	}
}

// Intend stores a call's state.Intent, with the output that the attempt has if the change is made.
// The World must read that attempt afresh.
type Intend struct {
	Claim       *state.Task
	Transaction string
	Output      []byte

	// Stored is false if the claim no longer stands.
	Stored bool
}

func (c *Intend) apply(d *Decision) error {
	t := d.attempts.find(c.Claim.N)
	c.Stored = !d.run.Over() && t.StillClaimed(c.Claim)
	if c.Stored {
		t = d.attempts.edit(t)
		d.running(t)
		t.Intent, t.Output = &state.Intent{Claim: t.PollCount, Transaction: c.Transaction}, state.Payload{Data: c.Output}
	}
	return nil
}

// inheritedIntent returns what a retry must find out before it makes its call, or nil.
// A terminal failure has reported the doubt, so whoever retries that means the call to be made.
func inheritedIntent(t *state.Task) *state.Intent {
	switch {
	case t.Intent == nil, t.Undone, t.Status.Successful(), t.Status == model.TaskFailedWithTerminalError:
		return nil
	case t.Intent.Made:
		return t.Intent
	case t.Status == model.TaskFailed: // that has replaced the intent's output
		return &state.Intent{}
	}
	return &state.Intent{Transaction: t.Intent.Transaction}
}

// callAgain queues an attempt that is between calls.
func (d *Decision) callAgain(t *state.Task) {
	t.Called, t.CallbackAfter = false, 0
	d.requeue(t)
}
