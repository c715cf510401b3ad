package engine

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// watchers wakes the calls that wait for a run when this node ends it, or writes an attempt or an entry that they wait for.
type watchers struct {
	mu      sync.Mutex
	waiting map[watched][]*watcher
}

// watched is a run, or else an entry.
type watched struct {
	run   state.Key
	entry state.EntryRef
}

type watcher struct {
	wake  signal
	wants func(*state.Task) bool
}

func (ws *watchers) add(key watched, w *watcher) (remove func()) {
	ws.mu.Lock()
	defer ws.mu.Unlock()
	if ws.waiting == nil {
		ws.waiting = map[watched][]*watcher{}
	}
	ws.waiting[key] = append(ws.waiting[key], w)
	return func() {
		ws.mu.Lock()
		defer ws.mu.Unlock()
		ws.waiting[key] = slices.DeleteFunc(ws.waiting[key], func(other *watcher) bool { return other == w })
		if len(ws.waiting[key]) == 0 {
			delete(ws.waiting, key)
		}
	}
}

func (ws *watchers) notify(change *state.Change) {
	ended := change.Erase || change.After != nil && change.After.Status.Terminal()
	ws.mu.Lock()
	defer ws.mu.Unlock()
	for _, w := range ws.waiting[watched{run: change.Key}] {
		if ended || slices.ContainsFunc(change.Tasks, func(write state.TaskWrite) bool { return write.After != nil && w.wants(write.After) }) {
			w.wake.fire()
		}
	}
	for _, write := range change.Entries {
		for _, w := range ws.waiting[watched{entry: write.EntryRef}] {
			w.wake.fire()
		}
	}
}

// WatchEntry calls look, and again whenever this node has written an entry, until that is done.
// What another node writes is found by looking every second.
func (e *Engine) WatchEntry(ctx context.Context, ref state.EntryRef, look func() (done bool, err error)) error {
	w := &watcher{wake: newSignal()}
	defer e.watchers.add(watched{entry: ref}, w)()
	for {
		if done, err := look(); done || err != nil {
			return err
		}
		e.runtime.Wait(ctx, w.wake, time.Second)
		if ctx.Err() != nil {
			return ctx.Err()
		}
	}
}

// Watch calls look until that is done or the timeout has passed, which it reports. It looks again at once when this node
// ends the run or writes an attempt that the caller wants.
// What other nodes and descendants do is only found by looking, at intervals that grow to 100 ms or with the run's size.
func (e *Engine) Watch(ctx context.Context, key state.Key, timeout time.Duration, wants func(*state.Task) bool, look func() (done bool, err error)) (timedOut bool, err error) {
	w, deadline := &watcher{newSignal(), wants}, e.now()+timeout.Milliseconds()
	defer e.watchers.add(watched{run: key}, w)()
	pauses := backoff.Policy{First: 10 * time.Millisecond, Longest: 100 * time.Millisecond}
	for n := 0; ; n++ {
		began := e.now()
		if done, err := look(); done || err != nil {
			return false, err
		}
		now := e.now()
		if now >= deadline || e.intake.Err() != nil {
			return true, nil
		}
		e.runtime.Wait(ctx, w.wake, e.until(min(now+max(pauses.Delay(n).Milliseconds(), 4*(now-began)), deadline)))
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
	}
}
