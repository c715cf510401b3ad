package engine

import (
	"context"
	"slices"
	"sync"

	"github.com/attacca-engine/attacca/internal/state"
)

// watchers wakes the calls that wait for a run when this node ends it, or writes a record that they wait for.
type watchers struct {
	mu    sync.Mutex
	byRun map[state.Key][]*watcher
}

type watcher struct {
	wake  signal
	wants func(*state.Task) bool
}

func (ws *watchers) add(key state.Key, w *watcher) (remove func()) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if ws.byRun == nil {
		ws.byRun = map[state.Key][]*watcher{}
	}
	ws.byRun[key] = append(ws.byRun[key], w)
	return func() {
		ws.mu.Lock()
		defer ws.mu.Unlock()
		if ws.byRun[key] = slices.DeleteFunc(ws.byRun[key], func(other *watcher) bool { return other == w }); len(ws.byRun[key]) == 0 {
			delete(ws.byRun, key)
		}
	}
}

func (ws *watchers) notify(change *state.Change) {
	ended := change.Erase || change.After != nil && change.After.Status.Terminal()
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for _, w := range ws.byRun[change.Key] {
		if ended || slices.ContainsFunc(change.Tasks, func(write state.TaskWrite) bool { return write.After != nil && w.wants(write.After) }) {
			w.wake.fire()
		}
	}
}

// watch calls look until that is done or the deadline has passed, which it reports.
// What other nodes and descendants do is only found by looking, at intervals that grow to 100 ms or with the run's size.
func (e *Engine) watch(ctx context.Context, key state.Key, deadline int64, wants func(*state.Task) bool, look func() (done bool, err error)) (timedOut bool, err error) {
	w := &watcher{newSignal(), wants}
	defer e.watchers.add(key, w)()
	for pause := int64(10); ; pause = min(2*pause, 100) {
		began := e.now()
		if done, err := look(); done || err != nil {
			return false, err
		}
		now := e.now()
		if now >= deadline || e.intake.Err() != nil {
			return true, nil
		}
		e.Runtime.Wait(ctx, w.wake, e.until(min(now+max(pause, 4*(now-began)), deadline)))
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
	}
}
