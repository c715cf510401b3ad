package sim

import (
	"context"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
)

// awaitRuns is the client that waits for some runs to end or to change, mostly for open ones.
func (w *world) awaitRuns() {
	w.sleep(w.between(50, 600))
	var ids []string
	before := map[string]*state.Run{}
	for _, r := range w.oracle.runs {
		if !r.erased && (r.open() && w.chance(0.5) || w.chance(0.03)) {
			ids, before[r.ID] = append(ids, r.ID), r.Run
		}
	}
	if ids == nil {
		return
	}
	timeout := oneOf(w.random, 0, 100*time.Millisecond, 2*time.Second)
	_ = w.call("await some runs", func(ctx context.Context, e *engine.Engine) error {
		if w.chance(0.2) {
			cursors, err := e.AwaitChanges(ctx, ids, nil, 0)
			if err == nil {
				_, err = e.AwaitChanges(ctx, ids, cursors, timeout)
			}
			return err
		}
		endings, err := e.AwaitEnds(ctx, ids, timeout)
		if err == nil {
			w.checkEndings(ids, before, endings, timeout)
		}
		return err
	})
}

// checkEndings holds an await's answer to what was stored. A lone node knows of a commit only once that is acknowledged.
func (w *world) checkEndings(ids []string, before map[string]*state.Run, endings []engine.Ending, timeout time.Duration) {
	for _, ending := range endings {
		r := w.oracle.byID[ending.ID]
		switch {
		case r == nil || r.erased || r.Removal != state.Present:
		case ending.Run == nil:
			w.fail(acknowledged, "an await did not find %s", r.label)
		case !slices.ContainsFunc(r.history, func(h *state.Run) bool { return h.Revision == ending.Run.Revision && h.Status.Terminal() }):
			w.fail(acknowledged, "an await says that %s is %s, which was never stored", r.label, ending.Run.Status)
		case w.shared && !w.nodeFaults && ending.Run.Revision < before[r.ID].Revision:
			w.fail(acknowledged, "an await gives an end of %s from before it was asked", r.label)
		}
	}
	current := w.shared || timeout > time.Second && !w.nodeFaults && w.stalls+w.storeFaults == 0
	for _, id := range ids {
		if r := w.oracle.byID[id]; current && len(endings) == 0 && r != nil && r.Run == before[id] && r.Status.Terminal() {
			w.fail(prompt, "an await missed the end of %s", r.label)
		}
	}
}
