package engine

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

func TestAWatcherIsWokenOnlyByWhatItWaitsFor(t *testing.T) {
	step := func(key state.Key, status model.WorkflowStatus, ref string) *state.Change {
		return &state.Change{Key: key, After: &state.Run{Status: status}, Tasks: []state.TaskWrite{{}, {After: &state.Task{Ref: ref}}}}
	}
	for name, c := range map[string]struct {
		change *state.Change
		wakes  bool
	}{
		"its attempt":     {step(1, model.WorkflowRunning, "ship"), true},
		"the ending":      {step(1, model.WorkflowFailed, "pack"), true},
		"the removal":     {&state.Change{Key: 1, Erase: true}, true},
		"another attempt": {step(1, model.WorkflowRunning, "pack"), false},
		"another run":     {step(2, model.WorkflowFailed, "ship"), false},
	} {
		var all watchers
		w := &watcher{newSignal(), func(t *state.Task) bool { return t.Ref == "ship" }}
		remove := all.add(watched{run: 1}, w)
		all.notify(c.change)
		if remove(); len(w.wake) == 1 != c.wakes || len(all.waiting) > 0 {
			t.Errorf("%s: %d wake-ups, and %d runs still watched", name, len(w.wake), len(all.waiting))
		}
	}
}

func TestWritingAnEntryWakesWhoeverWatchesIt(t *testing.T) {
	var all watchers
	w, ref := &watcher{wake: newSignal()}, state.EntryRef{Kind: "rollout", ID: "a"}
	defer all.add(watched{entry: ref}, w)()
	for want, written := range []state.EntryRef{{Kind: "rollout", ID: "b"}, ref} {
		all.notify(&state.Change{Entries: []state.EntryWrite{{Entry: state.Entry{EntryRef: written}}}})
		if len(w.wake) != want {
			t.Errorf("writing %v woke it %d times", written, len(w.wake))
		}
	}
}
