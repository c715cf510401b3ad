package decider

import (
	"cmp"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

func (d *Decision) requireOpen(verb string) error {
	if d.ended() {
		return fault.Conflict("cannot %s workflow %s: it is %s", verb, d.run.ID, d.run.Status)
	}
	return nil
}

// Pause keeps results from moving the flow on. They stay on the agenda.
type Pause struct{}

func (Pause) apply(d *Decision) error {
	if err := cmp.Or(d.requireOpen("pause"), d.refuseIfUndoing("pause")); err != nil || d.run.Status == model.WorkflowPaused {
		return err
	}
	d.run.Status, d.run.UpdateTime = model.WorkflowPaused, d.Now
	d.emit(Paused, nil)
	return nil
}

// Resume undoes Pause, and starts the workflow's timeout afresh.
type Resume struct{}

func (Resume) apply(d *Decision) error {
	if d.run.Status != model.WorkflowPaused {
		return fault.Conflict("cannot resume workflow %s: it is %s, not PAUSED", d.run.ID, d.run.Status)
	}
	d.run.Status, d.run.UpdateTime, d.run.LastRetried = model.WorkflowRunning, d.Now, d.Now
	d.emit(Resumed, nil)
	return nil
}

// Terminate ends a run, or overwrites its failure. Without a reason it keeps that of the failure.
type Terminate struct {
	Reason          string
	FailureWorkflow bool
}

func (t Terminate) apply(d *Decision) error {
	switch {
	case d.closed() && d.undoing.Active():
		d.undoing.abandon()
	case d.run.Status == model.WorkflowCompleted:
		return fault.Conflict("cannot terminate workflow %s: it is COMPLETED", d.run.ID)
	case d.run.Status != model.WorkflowTerminated:
		d.end(ending{status: model.WorkflowTerminated, reason: cmp.Or(t.Reason, d.run.Reason, d.run.Undo.Ending.Reason), quiet: !t.FailureWorkflow})
	}
	return nil
}

// Skip makes the flow step over a task that it has not reached.
type Skip struct {
	Ref     string
	Request *model.SkipTaskRequest
}

func (s Skip) apply(d *Decision) error {
	if err := d.refuseIfUndoing("skip a task of"); err != nil {
		return err
	}
	node := d.plan().Node(s.Ref)
	switch {
	case d.run.Status != model.WorkflowRunning:
		return fault.Conflict("cannot skip a task of workflow %s: it is %s", d.run.ID, d.run.Status)
	case node == nil:
		return fault.Invalid("workflow %s has no task with the reference name %q", d.run.ID, s.Ref)
	case graph.NewestUnder(d, s.Ref, nil) != nil:
		return fault.Conflict("cannot skip task %s: it has already been scheduled", s.Ref)
	}
	if err := cmp.Or(d.protectAgent("skipping a task"), d.checkSkip(node)); err != nil {
		return err
	}
	t := d.newAttempt(s.Ref, position{})
	t.Plan, t.Type, t.DefName, t.Status, t.Settled = d.run.Plan, node.Task.Name, node.Task.Name, model.TaskSkipped, true
	t.ScheduledTime, t.EndTime, t.UpdateTime = d.Now, d.Now, d.Now
	t.Input, t.Output = state.Payload{Data: s.Request.TaskInput}, state.Payload{Data: s.Request.TaskOutput}
	d.attempts.add(nil, t)
	d.run.Skipped = append(slices.Clip(d.run.Skipped), s.Ref)
	for _, other := range d.plan().Nodes {
		if other.Is(kind.Join) {
			d.agenda.wakeAll(other)
		}
	}
	return nil
}

// IfOpen applies a command unless the run has ended.
type IfOpen struct{ Command Command }

func (c IfOpen) apply(d *Decision) error {
	if d.ended() {
		return fault.Conflict("workflow %s has ended, and stays %s", d.run.ID, d.run.Status)
	}
	return c.Command.apply(d)
}
