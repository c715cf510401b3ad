package sim

import (
	"context"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/model"
)

const drainsHold = "a drained worker gets nothing, and a released one changes nothing"

// retire drains a worker that holds a task, releases it and resumes it. The worker keeps polling meanwhile.
func (w *workers) retire() {
	w.sleep(w.between(100, 1500))
	isHeld := func(t *state.Task) bool {
		return t.Status == model.TaskInProgress && w.oracle.node(t).Kind == model.TypeSimple
	}
	held := w.oracle.openTasks(isHeld)
	if len(held) == 0 || w.recovering {
		return
	}
	t := oneOf(w.random, held...)
	id := t.WorkerID
	setDrained := func(what string, drained bool) error {
		return w.call(what+id, func(ctx context.Context, e *engine.Engine) error { return e.Queues.SetDrained(ctx, id, drained) })
	}
	pollAgain := func() {
		w.poll(queue.Poll{TaskTypes: w.typesWith(t.Type), Domain: t.Domain, WorkerID: id, Count: 2, Timeout: oneOf(w.random, 0, time.Second)})
	}
	w.meanwhile(pollAgain)
	if w.chance(0.8) && setDrained("drain ", true) == nil {
		w.drained[id] = true
		w.tally["drain"]++
	}
	// A wind-down drops its run's work rows, and a later step puts back the held ones. A release in between does not find them.
	unlisted := map[state.TaskAddress]bool{}
	noteUnlisted := func() {
		for _, t := range w.oracle.openTasks(isHeld) {
			if r := w.oracle.byID[t.RunID]; r.Undo.Phase == state.Stopping && r.work[t.N] == nil {
				unlisted[t.Address()] = true
			}
		}
	}
	err := w.call("release "+id, func(ctx context.Context, e *engine.Engine) error {
		noteUnlisted()
		defer noteUnlisted()
		_, err := e.Tasks.Release(ctx, id)
		return err
	})
	if kept := w.oracle.openTasks(func(t *state.Task) bool { return isHeld(t) && t.WorkerID == id && !unlisted[t.Address()] }); err == nil && w.drained[id] && len(kept) > 0 {
		w.fail(drainsHold, "the engine agreed to release %s, which still holds %s", id, describeTask(kept[0]))
	}
	pollAgain()
	delete(w.drained, id)
	_ = setDrained("resume ", false) // no other worker has its id
	pollAgain()
}

// noteRelease sees whether a write takes an attempt from a worker, and that none gives it to one that has lost it.
func (w *workers) noteRelease(write state.TaskWrite) {
	before, after := write.Before, write.After
	if before == nil || after == nil {
		return
	}
	if after.WorkerID != before.WorkerID && slices.Contains(before.ReleasedFrom, after.WorkerID) {
		w.fail(drainsHold, "%s took a result from %s, which had lost it", describeTask(after), after.WorkerID)
	}
	for _, id := range after.ReleasedFrom {
		if !w.released[handout{after.ID(), id}] {
			w.released[handout{after.ID(), id}], w.yielded[after.Address()] = true, true
			w.tally["release"]++
		}
	}
}
