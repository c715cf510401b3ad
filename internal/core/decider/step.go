package decider

import (
	"errors"
	"fmt"
	"maps"
	"runtime/debug"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// step runs one piece of the flow, about the attempt t if that is not nil. If the piece aborts it leaves no write,
// so that a retry takes the same step again, and the run fails, or the skill that t is in.
func (d *Decision) step(t *state.Task, piece func()) {
	d.budget.steps++
	d.budget.stepBytes = 0
	switch reason := d.atomically(t, piece); {
	case reason == "":
		d.unstage()
	case d.undoing.Active():
		d.undoing.giveUp(t, reason)
	case !d.skills.failAt(t, reason):
		d.end(ending{status: model.WorkflowFailed, reason: reason})
	}
}

// atomically is try under a savepoint: a piece that aborts has changed nothing but the budget. Savepoints do not nest.
// t, unless nil, is the one attempt that the piece may change without calling edit first.
func (d *Decision) atomically(t *state.Task, piece func()) (reason string) {
	// A piece appends to these lists or replaces them, so their headers are enough to restore them.
	run, change, queue, transitions, reportDue, staged := d.run, d.change, d.agenda.queue, d.transitions, d.reportDue, d.attempts.staged
	var subject state.Task
	if t != nil {
		subject = *t
	}
	writes := d.attempts.save(t)
	d.items.save()
	d.tags.save()
	d.inbox.taken = d.inbox.taken[:0]
	reason = try(piece)
	d.attempts.saving = false
	if reason == "" {
		return ""
	}
	d.run, d.change, d.agenda.queue, d.transitions, d.reportDue, d.attempts.staged = run, change, queue, transitions, reportDue, staged
	if t != nil {
		*t = subject
	}
	d.attempts.rollBack(writes)
	d.items.rollBack()
	d.tags.rollBack()
	d.inbox.putBack()
	clear(d.items.ahead)
	maps.DeleteFunc(d.payloads.pieced, func(id int64, _ state.Blob) bool { return id > run.LastBlob })
	return reason
}

// try returns why a piece aborted, or "". It undoes nothing.
func try(piece func()) (reason string) {
	if err := graph.Catch(isRunFault, piece); err != nil {
		return err.Error()
	}
	return ""
}

// unstage makes the staged attempts visible, and counts them.
func (d *Decision) unstage() {
	for _, t := range d.attempts.staged {
		d.attempts.add(nil, t)
		if d.WatchTasks && t.Status == model.TaskScheduled && queueOf(t, d.node(t)) != "" {
			d.emit(TaskChanged, t)
		}
		d.countUnsettled(t)
		d.skills.created(t)
	}
	d.budget.steps += len(d.attempts.staged)
	d.attempts.staged = d.attempts.staged[:0]
}

func (d *Decision) countUnsettled(t *state.Task) {
	d.run.Unsettled++
	for _, pass := range t.Scope {
		d.attempts.edit(d.attempts.get(pass.Loop)).Loop.Unsettled++
	}
}

// runFault is why the flow cannot go on, however often it is decided again. It fails the run, where the World's errors do not.
type runFault string

func (f runFault) Error() string { return string(f) }

func isRunFault(err error) bool {
	_, is := errors.AsType[runFault](err)
	return is || graph.IsTooLarge(err)
}

// abort gives up the step under way.
func abort(format string, args ...any) { graph.Abort(runFault(fmt.Sprintf(format, args...))) }

func must[T any](value T, err error) T { return graph.Must(value, err) }

// guard calls f for an exported method. Whatever unwinds that far, a bug too, becomes a *DirtyError.
func guard(f func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &DirtyError{fmt.Errorf("decider: %v\n%s", cause, debug.Stack())}
		}
	}()
	switch err = graph.Catch(nil, f); {
	case err == nil:
		return nil
	case isRunFault(err):
		return &DirtyError{fault.Invalid("%v", err)}
	}
	return &DirtyError{err}
}
