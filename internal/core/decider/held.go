package decider

import (
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

const maxHeld = 1000

// ErrNoSuchRef is the cause when a run's definition has no task of the name that Complete gives.
var ErrNoSuchRef = errors.New("no such task")

// Complete ends a task for an event: record N, or else the open record of a name.
// If the flow may yet reach that name, the result is held until it does, and a Settlement with the Token follows.
type Complete struct {
	N      int
	Name   string
	Status model.TaskStatus
	Reason string
	Output []byte
	Token  string
	// Masked are the keys that the sender hides.
	Masked []string

	// TaskID is empty if the result is held.
	TaskID string
}

func (c *Complete) apply(d *Decision) error {
	c.TaskID = ""
	t := d.openByName(c.Name)
	if c.N != 0 {
		if t = d.find(c.N); t == nil {
			return fault.NotFound("workflow %s has no such task", d.run.ID)
		} else if !t.Open() || d.ended() {
			return fault.Conflict("task %s has already ended", t.ID())
		}
	}
	// A result that is still held for this record came first.
	if t != nil && (c.N != 0 || d.heldFor(t) < 0) {
		d.maskArrived(c.Output, c.Masked)
		c.TaskID = d.update(t, &model.TaskResult{Status: c.Status, ReasonForIncompletion: c.Reason, WorkerID: t.WorkerID}, c.Output).ID()
		return nil
	}
	if err := d.mayReach(c.Name); err != nil {
		return err
	}
	if len(d.run.EarlyResults) >= maxHeld {
		return fault.New(fault.ErrTooMany, "workflow %s already holds %d early results", d.run.ID, maxHeld)
	}
	d.maskArrived(c.Output, c.Masked)
	d.run.EarlyResults = append(slices.Clip(d.run.EarlyResults), state.EarlyResult{
		Name: c.Name, Status: c.Status, Reason: clipReason(c.Reason), Blob: d.addBlob(c.Output), Token: c.Token,
	})
	return nil
}

// mayReach says why no record of a name will ever be open again.
func (d *Decision) mayReach(name string) error {
	var node *plan.Node
	var reading state.Select
	for _, reading = range readings(name) {
		if node = d.plan().Node(reading.Refs[0]); node != nil {
			break
		}
	}
	switch {
	case node == nil:
		return fault.NotFound("%w: workflow %s has none with the reference name %.100q", ErrNoSuchRef, d.run.ID, name)
	case d.closed():
		return fault.Conflict("workflow %s is %s", d.run.ID, d.run.Status)
	case slices.Contains(d.run.Skipped, node.Ref):
		return fault.Conflict("task %s was skipped", name)
	}
	newest := newestOf(d, reading)
	if len(node.Loops) > 0 && (newest == nil || node.Ref == name) {
		newest = graph.Newest(d, node.Loops[0].Ref)
	}
	if newest != nil && newest.Status.Successful() {
		return fault.Conflict("task %s of workflow %s has already ended", name, d.run.ID)
	}
	return nil
}

// closed reports whether the run has ended in a way that no retry is expected to undo.
func (d *Decision) closed() bool {
	return d.run.Status == model.WorkflowCompleted || d.run.Status == model.WorkflowTerminated
}

// heldFor returns the position of the oldest result held for a record, or -1.
func (d *Decision) heldFor(t *state.Task) int {
	return slices.IndexFunc(d.run.EarlyResults, func(held state.EarlyResult) bool { return IsNamed(t, held.Name) })
}

// useHeld gives an open record the result that waits for it. A task that expects a reply makes its request first.
func (d *Decision) useHeld(t *state.Task, node *plan.Node) {
	at := d.heldFor(t)
	if at < 0 || !t.Open() || d.ended() || node.Task.AsyncComplete && isCalled(t, node) && !t.Called {
		return
	}
	held := d.run.EarlyResults[at]
	d.update(t, &model.TaskResult{Status: held.Status, ReasonForIncompletion: held.Reason}, d.blob(held.Blob))
	d.run.EarlyResults = slices.Concat(d.run.EarlyResults[:at], d.run.EarlyResults[at+1:])
	d.settleHeld(held, t.ID(), "")
}

// dropHeld gives up the held results of a run that is closed or removed.
func (d *Decision) dropHeld() {
	for _, held := range d.run.EarlyResults {
		d.settleHeld(held, "", "Workflow "+d.run.ID+" is "+string(d.run.Status)+", and never reached task "+held.Name)
	}
	d.run.EarlyResults = nil
}

func (d *Decision) settleHeld(held state.EarlyResult, taskID, reason string) {
	d.dropBlob(held.Blob)
	d.send(&state.Message{EarlyOutcome: &state.EarlyOutcome{Token: held.Token, RunID: d.run.ID, TaskID: taskID, Reason: reason}})
}
