package decider

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/calendar"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// awaitWorkflow notes on its attempt which partition it waits for. Whoever watches that partition ends it, with EndAwait.
type awaitWorkflow struct{ ordinary }

// act is called when the task starts, and when its timeoutSeconds have passed.
func (awaitWorkflow) act(d *Decision, t *state.Task, _ *plan.Node) {
	if t.Await == nil {
		await, err := d.awaitOf(d.Open(t.Input))
		if err != nil {
			d.fail(t, model.TaskFailed, err.Error())
			return
		}
		t.Await = await
	}
	d.waitUntil(t, t.Await.Deadline, fmt.Sprintf("Workflow %s has not completed the partition %s within the timeoutSeconds", t.Await.Workflow, t.Await.Name))
}

// waitUntil keeps an attempt IN_PROGRESS, and fails it for a reason once a deadline that is not 0 has passed.
func (d *Decision) waitUntil(t *state.Task, deadline int64, reason string) {
	d.running(t)
	t.ReadyAt = 0
	switch {
	case deadline == 0:
	case d.Now < deadline:
		d.delay(t, deadline-d.Now)
	default:
		d.fail(t, model.TaskFailed, reason)
	}
}

func (d *Decision) awaitOf(input any) (*state.Await, error) {
	options, err := kind.AwaitOptionsOf(input)
	if err != nil {
		return nil, err
	}
	await := &state.Await{
		Partition: state.Partition{
			Namespace: text(input, "namespace"), Workflow: text(input, "name"), Name: cmp.Or(text(input, "partition"), d.run.Partition),
		},
		StartIfMissing: options.StartIfMissing, Deadline: after(d.Now, options.TimeoutSeconds),
	}
	moved, movable := calendar.MoveDate(await.Name, options.OffsetDays)
	switch {
	case await.Workflow == "":
		return nil, errors.New("the input 'name' must name the workflow to wait for")
	case await.Name == "":
		return nil, fmt.Errorf("there is no partition of %.200s to wait for: give the input 'partition', or start the run with one", await.Workflow)
	case !movable:
		return nil, fmt.Errorf("the input 'offsetDays' needs a partition of the form yyyy-MM-dd, not %.200q", await.Name)
	}
	await.Name = moved
	return await, cmp.Or(plan.CheckName("the input 'name'", await.Workflow), plan.CheckName("the input 'partition'", await.Name),
		plan.CheckName("the input 'namespace'", await.Namespace))
}

// EndAwait completes a waiting AWAIT_WORKFLOW attempt with the run that it consumes, or else fails it for a Refusal.
// It is a conflict if the attempt no longer waits, or has been reset since.
type EndAwait struct {
	N, Resets int
	Refusal   string

	RunID  string
	Output []byte
	// Masked are the keys that the run hides in its Output.
	Masked []string
}

func (e EndAwait) apply(d *Decision) error {
	t := d.attempts.find(e.N)
	if !t.Awaits() || t.Resets != e.Resets || d.ended() {
		return fault.Conflict("the task no longer waits")
	}
	t = d.attempts.edit(t)
	flaw := e.Refusal
	if owner := t.Await.Namespace; owner != "" && owner != d.Namespace {
		e.Output, flaw = expr.Disarm(e.Output, expr.AnySecret), cmp.Or(expr.DisarmText(flaw), d.screen("The output", e.Output))
	}
	if flaw == "" {
		d.maskArrived(e.Output, e.Masked)
		d.budget.stepBytes = 0
		flaw = d.atomically(t, func() {
			d.succeed(t, jsonv.NewObject("workflowId", e.RunID, "partition", t.Await.Name, "output", jsonv.NewDoc(e.Output)))
		})
	}
	if flaw != "" {
		d.fail(t, model.TaskFailed, flaw)
	}
	return nil
}

// Descend gives a new run the Depth of one that another has led to.
type Descend struct{ Depth int }

func (c Descend) apply(d *Decision) error {
	d.run.Depth = c.Depth
	return nil
}
