package decider

import (
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/agent/step"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// agentStep is one of the pure functions between the tasks of a compiled agent.
type agentStep struct{ ordinary }

func (agentStep) act(d *Decision, t *state.Task, node *plan.Node) {
	output, err := step.Run(d.Open(t.Input), func(ref string) bool { return node.Plan.Node(ref) != nil })
	if err == nil {
		d.succeed(t, output)
		return
	}
	d.fail(t, model.TaskFailedWithTerminalError, err.Error())
	if output != nil {
		t.Output = d.payloads.encode(output, "the output of task "+t.Name())
	}
}

// protectAgent keeps an agent's tasks as its config has them. Their inputs and outputs choose its guardrails and
// approvals, and the addresses that its secrets go to.
func (d *Decision) protectAgent(what string) error {
	if !d.plan().IsAgent {
		return nil
	}
	return d.requireAdmin(what + " of an agent")
}

// keepToolFromRepeating leaves it to the model what follows a tool that has timed out, since its worker may only be slow.
func (d *Decision) keepToolFromRepeating(t *state.Task, node *plan.Node) {
	if node.Class == kind.Worker && t.Forked() && t.StartTime != 0 && d.plan().IsAgent {
		t.Rejected = true // as after a person's refusal, no automatic retry follows
		t.Reason += ". The tool may have had its effect, so it is not retried"
	}
}

// agentCall, an AGENT or a CANCEL_AGENT, is only marked here. The feature that runs agents ends it, with AgentNews.
type agentCall struct{ ordinary }

func (agentCall) act(d *Decision, t *state.Task, _ *plan.Node) {
	d.running(t)
	t.CallsAgent = true
}

// AgentNews brings an attempt that calls an agent up to date. It is a conflict if the attempt no longer waits, or has been reset.
type AgentNews struct {
	N, Resets int
	// RunID is the agent's, once there is one.
	RunID  string
	Status model.TaskStatus
	Reason string
	Output []byte
	// Masked are the keys that the agent hides in its output.
	Masked []string
	// Tokens are all that the attempt is to count. OverBudget is the run whose budget has ended the agent, unless that is its own.
	Tokens     model.TokenUsage
	OverBudget state.Key
}

// PaidBy puts an agent's run under the budgets of an attempt that begins to wait for it.
type PaidBy struct{ Task state.TaskAddress }

func (p PaidBy) apply(d *Decision) error {
	if tokens := &d.run.Tokens; tokens.Payer != p.Task && d.run.ParentID == "" { // a sub-agent's parent pays for it
		tokens.Payer, tokens.Before = p.Task, tokens.All()
	}
	return nil
}

func (n AgentNews) apply(d *Decision) error {
	t := d.attempts.find(n.N)
	if !t.WaitsForAgent() || t.Resets != n.Resets || d.run.Over() {
		return fault.Conflict("the task no longer waits")
	}
	t = d.children.countTokens(d.attempts.edit(t), &state.Report{Tokens: n.Tokens})
	t.OverBudget = n.OverBudget
	d.maskArrived(n.Output, n.Masked)
	t.AgentRun, t.Output, t.UpdateTime = n.RunID, state.Payload{Data: n.Output}, d.Now
	switch n.Status {
	case model.TaskInProgress:
	case model.TaskCompleted:
		t.Reason = ""
		d.finish(t, n.Status)
	default:
		d.fail(t, n.Status, n.Reason)
	}
	return nil
}
