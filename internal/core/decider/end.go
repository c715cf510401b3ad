package decider

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// maxListedFailures bounds the failed attempts that a run's header names.
const maxListedFailures = 1000

type ending struct {
	status model.WorkflowStatus
	reason string
	// cause is the attempt that brought the ending about, if one did.
	cause *state.Task
	// quiet keeps the failure workflow from starting.
	quiet bool
	// woundDown is true once all that the ending calls for is undone.
	woundDown bool
}

// complete ends a run whose attempts have all settled.
func (d *Decision) complete() {
	if d.run.Terminator != 0 {
		d.endByTerminator()
		return
	}
	if cause, reason := d.passedFailures(); cause != nil {
		d.end(ending{status: model.WorkflowFailed, reason: reason, cause: cause})
		return
	}
	d.end(ending{status: model.WorkflowCompleted})
}

// passedFailures returns the first failure that the flow went past, and names as many as a reason has room for.
func (d *Decision) passedFailures() (first *state.Task, reason string) {
	var sentences []string
	characters := 0
	for t := range d.passedCandidates() {
		if !failsRun(t) {
			continue
		}
		sentence := failureSentence(t, string(t.Status))
		first, sentences = cmp.Or(first, t), append(sentences, sentence)
		if characters += utf8.RuneCountInString(sentence); characters >= maxReason {
			break
		}
	}
	return first, strings.Join(sentences, ". ")
}

// end takes effect at once, unless the run must wind down first. Open attempts are cancelled afterwards, in chunks, and count as cancelled meanwhile.
func (d *Decision) end(e ending) {
	d.budget.stepBytes = 0
	if e.status == model.WorkflowCompleted {
		if flaw := d.computeOutput(true); flaw != "" {
			e = ending{status: model.WorkflowFailed, reason: flaw}
		}
	}
	if d.undoing.holdsBack(e) {
		return
	}
	r := &d.run
	r.Status, r.Reason, r.EndTime, r.UpdateTime = e.status, clipReason(e.reason), d.Now, d.Now
	r.Waiting, r.HasPending, r.Draining = false, false, r.Unsettled > 0
	r.Tokens.OverBudget = 0
	if e.cause != nil {
		r.Tokens.OverBudget = e.cause.OverBudget
	}
	d.change.DropWork = d.change.DropWork || d.before != nil && r.Draining
	d.agenda.queue, d.reportDue = nil, true
	d.listFailures()
	if e.status != model.WorkflowCompleted {
		_ = graph.Catch(isLost, func() { d.computeOutput(false) }) // an ending does without an output whose parts are lost
		if !e.quiet {
			d.children.startFailureWorkflow(e.cause)
		}
	}
	if d.closed() {
		d.early.dropAll()
	}
	d.emit(Ended, e.cause)
}

// computeOutput sets the run's output, and says what keeps it from being that of a completed run.
func (d *Decision) computeOutput(checkSchema bool) (flaw string) {
	if flaw := try(func() { d.run.Output = d.payloads.encode(d.output(), "the workflow's output") }); flaw != "" {
		return flaw
	}
	if def := d.plan().Def; checkSchema && def.EnforceSchema {
		if violations := d.expressions.violations(def.OutputSchema, d.Open(d.run.Output)); violations != "" {
			return "The workflow's output breaks its schema: " + violations
		}
	}
	return ""
}

func (d *Decision) output() any {
	if d.run.Terminator != 0 {
		return d.Open(d.attempts.get(d.run.Terminator).Output)
	}
	if template := d.plan().Output; template != nil {
		return d.expressions.expand(template, nil, "", "the outputParameters")
	}
	if last := d.skills.lastOwn(); last != nil {
		return graph.NewAssembler(d).Output(last)
	}
	return jsonv.NewObject()
}

func (d *Decision) listFailures() {
	if !d.run.HasFailures {
		return
	}
	d.run.FailedRefs, d.run.FailedNames = nil, nil
	for _, t := range d.Select(state.Select{Statuses: state.Unsuccessful[:2], Limit: maxListedFailures}) {
		if t.Undoes == 0 {
			d.run.FailedRefs, d.run.FailedNames = append(d.run.FailedRefs, t.Name()), append(d.run.FailedNames, t.DefName)
		}
	}
	slices.Sort(d.run.FailedRefs)
	slices.Sort(d.run.FailedNames)
	d.run.FailedRefs, d.run.FailedNames = slices.Compact(d.run.FailedRefs), slices.Compact(d.run.FailedNames)
}

// drain takes one chunk off what an ended run has left: attempts to cancel and, if it is removed, to delete.
func (d *Decision) drain() {
	if d.budget.steps >= 2*d.Steps {
		return
	}
	open := d.Select(state.Select{Open: true, Limit: d.Steps})
	d.cancel(open)
	if d.run.Draining = len(open) == d.Steps; !d.run.Draining && d.run.Removal != state.Present {
		d.deleteChunk()
	}
}

func (d *Decision) cancel(open []*state.Task) {
	for _, t := range open {
		t = d.attempts.edit(t)
		d.undoing.halting(t)
		d.children.stop(t, d.children.parentEndedReason())
		d.markCancelled(t, max(d.run.EndTime, t.ScheduledTime, t.StartTime))
	}
	d.budget.steps += len(open)
}

// markCancelled ends an attempt that its run no longer waits for. It stays unsettled, for a retry to find.
func (d *Decision) markCancelled(t *state.Task, endTime int64) {
	t.Status, t.EndTime, t.UpdateTime, t.Delayed, t.Pending = model.TaskCanceled, endTime, d.Now, false, false
	d.noteFailure()
	d.emit(TaskChanged, t)
}
