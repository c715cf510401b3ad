package decider

import (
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
	Claim      *state.Task
	Failed     bool
	InDoubt    bool
	Reason     string
	Output     []byte
	KeepOutput bool
}

func (c *Called) apply(d *Decision) error {
	t := d.attempts.find(c.Claim.N)
	if d.run.Over() || t == nil || !t.Open() || t.Called || t.Resets != c.Claim.Resets {
		return nil
	}
	t = d.attempts.edit(t)
	d.running(t)
	t.Reason = ""
	if !c.KeepOutput {
		t.Output = state.Payload{Data: c.Output}
	}
	switch {
	case c.Failed:
		t.InDoubt = t.InDoubt || c.InDoubt
		d.fail(t, model.TaskFailed, c.Reason)
	case d.node(t).Task.AsyncComplete:
		t.Called = true
		d.early.use(t, d.node(t))
		d.undoing.letGo(t)
	default:
		d.finish(t, model.TaskCompleted)
	}
	return nil
}
