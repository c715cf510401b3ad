package engine

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// Runtime is the engine's only access to time, concurrency and chance.
type Runtime interface {
	// Now is in epoch milliseconds.
	Now() int64
	Go(task func())
	// Wait blocks until it has received from signal, and reports so, or until ctx ends or the timeout has passed.
	// A nil signal never fires, and a timeout of 0 never passes.
	Wait(ctx context.Context, signal <-chan struct{}, timeout time.Duration) bool
	Uint64() uint64
}

type realRuntime struct{ store store.Cluster }

func (r realRuntime) Now() int64   { return r.store.Now() }
func (realRuntime) Go(task func()) { go task() }
func (realRuntime) Uint64() uint64 { return rand.Uint64() }

func (realRuntime) Wait(ctx context.Context, signal <-chan struct{}, timeout time.Duration) bool {
	var expired <-chan time.Time
	if timeout != 0 {
		timer := time.NewTimer(timeout)
		defer timer.Stop()
		expired = timer.C
	}
	select {
	case <-signal:
		return true
	case <-ctx.Done():
	case <-expired:
	}
	return false
}

// signal remembers one wake-up.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) fire() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// await waits for something that is sure to happen.
func (e *Engine) await(s signal) { e.Runtime.Wait(context.Background(), s, 0) }

// until turns a time into a timeout, which is never 0.
func (e *Engine) until(millis int64) time.Duration {
	return time.Duration(max(millis-e.now(), 1)) * time.Millisecond
}

// group counts goroutines, or other things that one caller waits for.
type group struct {
	runtime Runtime
	count   atomic.Int64
	idle    signal
}

func newGroup(runtime Runtime) *group { return &group{runtime: runtime, idle: newSignal()} }

func (g *group) add() { g.count.Add(1) }

func (g *group) done() {
	if g.count.Add(-1) == 0 {
		g.idle.fire()
	}
}

func (g *group) Go(task func()) {
	g.add()
	g.runtime.Go(func() {
		defer g.done()
		task()
	})
}

// Wait returns when the count is 0, or after a timeout that is not 0.
func (g *group) Wait(timeout time.Duration) {
	for g.count.Load() > 0 && g.runtime.Wait(context.Background(), g.idle, timeout) {
		continue
	}
}

// keyMaker gives out rising run keys. Nodes start each millisecond's counter at random, and the store refuses a clash.
type keyMaker struct {
	mu   sync.Mutex
	last state.Key
}

func (e *Engine) newKey() state.Key {
	key := state.Key(e.now()<<state.KeyCounterBits | int64(e.Runtime.Uint64()>>(64-state.KeyCounterBits+1)))
	e.keys.mu.Lock()
	defer e.keys.mu.Unlock()
	e.keys.last = max(key, e.keys.last+1)
	return e.keys.last
}
