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

const maxEarlyResults = 1000

// earlyResults keeps the results that came before their tasks did.
type earlyResults struct{ d *Decision }

// ErrNoSuchRef is the cause when a run's definition has no task of the name that Complete gives.
var ErrNoSuchRef = errors.New("no such task")

// Complete ends a task for an event: attempt N, or else the open attempt of a name.
// If the flow may yet reach that name, the result waits until it does, and an EarlyOutcome with the Token follows.
type Complete struct {
	N      int
	Name   string
	Status model.TaskStatus
	Reason string
	Output []byte
	Token  string
	// Masked are the keys that the sender hides.
	Masked []string

	// TaskID is empty if the result has to wait.
	TaskID string
}

func (c *Complete) apply(d *Decision) error {
	c.TaskID = ""
	t := d.attempts.openByName(c.Name)
	if c.N != 0 {
		if t = d.attempts.find(c.N); t == nil {
			return fault.NotFound("workflow %s has no such task", d.run.ID)
		} else if !t.Open() || d.run.Over() {
			return fault.Conflict("task %s has already ended", t.ID())
		}
	}
	// An early result that still waits for this attempt came first.
	if t != nil && (c.N != 0 || d.early.indexFor(t) < 0) {
		if err := d.checkResult(t, c.Status, c.Output); err != nil {
			return err
		}
		d.maskArrived(c.Output, c.Masked)
		c.TaskID = d.update(t, &model.TaskResult{Status: c.Status, ReasonForIncompletion: c.Reason, WorkerID: t.WorkerID}, c.Output).ID()
		return nil
	}
	if err := d.early.mayReach(c.Name); err != nil {
		return err
	}
	if len(d.run.EarlyResults) >= maxEarlyResults {
		return fault.New(fault.ErrTooMany, "workflow %s already holds %d early results", d.run.ID, maxEarlyResults)
	}
	d.maskArrived(c.Output, c.Masked)
	d.run.EarlyResults = append(slices.Clip(d.run.EarlyResults), state.EarlyResult{
		Name: c.Name, Status: c.Status, Reason: clipReason(c.Reason), Blob: d.payloads.addBlob(c.Output), Token: c.Token,
	})
	return nil
}

// mayReach says why no attempt of a name will ever be open again.
func (e *earlyResults) mayReach(name string) error {
	var node *plan.Node
	var selection state.Select
	for _, selection = range interpretations(name) {
		if node = e.d.plan().Node(selection.Refs[0]); node != nil {
			break
		}
	}
	switch {
	case node == nil:
		return fault.NotFound("%w: workflow %s has none with the reference name %.100q", ErrNoSuchRef, e.d.run.ID, name)
	case e.d.closed():
		return fault.Conflict("workflow %s is %s", e.d.run.ID, e.d.run.Status)
	case slices.Contains(e.d.run.Skipped, node.Ref):
		return fault.Conflict("task %s was skipped", name)
	case node.Kind == model.TypeHuman && isApproval(node.Plan.Kinds, node.Task) && !e.d.actor.IsAdmin():
		return errNotForHandlers(name)
	}
	newest := graph.NewestOf(e.d, selection)
	if len(node.Loops) > 0 && (newest == nil || node.Ref == name) {
		newest = graph.NewestUnder(e.d, node.Loops[0].Ref, nil)
	}
	if newest != nil && newest.Status.Successful() {
		return fault.Conflict("task %s of workflow %s has already ended", name, e.d.run.ID)
	}
	return nil
}

// indexFor returns the position of the oldest early result for an attempt, or -1.
func (e *earlyResults) indexFor(t *state.Task) int {
	return slices.IndexFunc(e.d.run.EarlyResults, func(early state.EarlyResult) bool { return IsNamed(t, early.Name) })
}

// use gives an open attempt the result that waits for it, or drops one that the attempt refuses.
func (e *earlyResults) use(t *state.Task, node *plan.Node) {
	at := e.indexFor(t)
	if at < 0 || !t.Open() || e.d.run.Over() {
		return
	}
	if node.Task.AsyncComplete && isCalled(t, node) && (!t.Called || t.BetweenCalls()) { // it makes its request first
		return
	}
	early := e.d.run.EarlyResults[at]
	refusal := e.d.as(state.EventHandler, func() error {
		output := e.d.payloads.blob(early.Blob)
		if err := e.d.checkResult(t, early.Status, output); err != nil {
			return err
		}
		e.d.update(t, &model.TaskResult{Status: early.Status, ReasonForIncompletion: early.Reason}, output)
		return nil
	})
	e.d.run.EarlyResults = slices.Concat(e.d.run.EarlyResults[:at], e.d.run.EarlyResults[at+1:])
	if refusal == nil {
		e.answer(early, t.ID(), "")
		return
	}
	e.answer(early, "", clipReason(refusal.Error()))
	if e.indexFor(t) >= 0 && !t.Pending { // the next has its turn
		e.d.agenda.add(t)
	}
}

// dropAll gives up the early results of a run that is closed or removed.
func (e *earlyResults) dropAll() {
	for _, early := range e.d.run.EarlyResults {
		e.answer(early, "", "Workflow "+e.d.run.ID+" is "+string(e.d.run.Status)+", and never reached task "+early.Name)
	}
	e.d.run.EarlyResults = nil
}

func (e *earlyResults) answer(early state.EarlyResult, taskID, reason string) {
	e.d.payloads.dropBlob(early.Blob)
	e.d.send(&state.Message{EarlyOutcome: &state.EarlyOutcome{Token: early.Token, RunID: e.d.run.ID, TaskID: taskID, Reason: reason}})
}
