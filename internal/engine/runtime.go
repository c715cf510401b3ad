package engine

import (
	"cmp"
	"context"
	"math/rand/v2"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/base/wake"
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

func (s signal) fire() { wake.Up(s) }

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

// groups all count the same thing.
type groups []*group

func (gs groups) add() {
	for _, g := range gs {
		g.add()
	}
}

func (gs groups) done() {
	for _, g := range gs {
		g.done()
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

type runtimeKey struct{}

// WithRuntime returns a context under which package server opens a node on a test's clock, which may jump.
// A context carries it so that the public configuration names nothing internal.
func WithRuntime(ctx context.Context, runtime Runtime) context.Context {
	return context.WithValue(ctx, runtimeKey{}, runtime)
}

// RuntimeIn returns the Runtime of [WithRuntime], or nil.
func RuntimeIn(ctx context.Context) Runtime {
	runtime, _ := ctx.Value(runtimeKey{}).(Runtime)
	return runtime
}

// growStack gives a new goroutine the stack that a step needs, in one go. Left to itself it would be copied several times, ever deeper.
//
//go:noinline
func growStack() {
	var room [10 << 10]byte
	runtime.KeepAlive(&room)
}

// EachOf calls task with every number below count, up to atOnce at a time, and returns the first one's error.
func (e *Engine) EachOf(count, atOnce int, task func(i int) error) error {
	if count == 1 {
		return task(0)
	}
	failures := make([]error, count)
	workers := min(count, atOnce)
	done := make(chan struct{}, workers)
	var taken atomic.Int64
	for range workers {
		e.runtime.Go(func() {
			growStack()
			for i := int(taken.Add(1)) - 1; i < count; i = int(taken.Add(1)) - 1 {
				failures[i] = task(i)
			}
			done <- struct{}{}
		})
	}
	for range workers {
		e.runtime.Wait(context.Background(), done, 0)
	}
	return cmp.Or(failures...)
}
