package decider

import (
	"github.com/attacca-engine/attacca/internal/jsonv"
	"github.com/attacca-engine/attacca/internal/plan"
	"github.com/attacca-engine/attacca/internal/state"
	"github.com/attacca-engine/attacca/model"
)

const (
	// HTTPQueue holds HTTP tasks for the server's own callers. No task type can spell it.
	HTTPQueue = "\x01HTTP"
	// CallLeaseMillis is how long a call may go without a heartbeat before the same attempt is made again.
	CallLeaseMillis = 9000
)

// httpTask waits in HTTPQueue: the call itself never happens inside a decision.
type httpTask struct{ ordinary }

func (httpTask) input(d *Decision, t *state.Task, node *plan.Node) *jsonv.Object {
	input := d.parameters(t, node)
	input.Set("asyncComplete", node.Task.AsyncComplete)
	return input
}

func (httpTask) open(*Decision, *state.Task, *plan.Node) {}

// Called brings the outcome of an HTTP task's call.
type Called struct {
	// Claim is the record as it was claimed.
	Claim  *state.Task
	Failed bool
	Reason string
	Output []byte
}

func (c *Called) apply(d *Decision) error {
	t := d.find(c.Claim.N)
	if d.ended() || t == nil || !t.Open() || t.Called || t.Resets != c.Claim.Resets {
		return nil
	}
	t = d.edit(t)
	d.running(t)
	t.Output, t.Reason = state.Payload{Data: c.Output}, ""
	switch {
	case c.Failed:
		d.fail(t, model.TaskFailed, c.Reason)
	case d.node(t).Task.AsyncComplete:
		t.Called = true
	default:
		d.finish(t, model.TaskCompleted)
	}
	return nil
}
