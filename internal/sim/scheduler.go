package sim

import (
	"context"
	"fmt"
	"iter"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"
)

// random is the only source of chance.
type random struct{ *rand.Rand }

func (d random) chance(rate float64) bool { return rate > 0 && d.Float64() < rate }

// between includes both bounds.
func (d random) between(low, high int) int { return low + d.IntN(high-low+1) }

func oneOf[T any](d random, options ...T) T { return options[d.IntN(len(options))] }

const never = math.MaxInt64

// thread is a goroutine that runs only when the scheduler resumes it.
type thread struct {
	// node is nil for an actor.
	node *node
	// body is nil once it has returned. The goroutine then waits for another, since growing a new stack is dear.
	body    func()
	resume  func() (struct{}, bool)
	suspend func(struct{}) bool
	stop    func()

	// It can run once any of these has fired.
	ctx    context.Context
	signal <-chan struct{}
	wakeAt int64
}

// readyAt is the earliest time at which the thread can run, as things stand.
func (t *thread) readyAt() int64 {
	at := t.wakeAt
	if len(t.signal) > 0 || t.ctx != nil && t.ctx.Err() != nil {
		at = 0
	}
	if t.node != nil {
		at = max(at, t.node.frozenUntil)
	}
	return at
}

// scheduler runs one thread at a time, in virtual time.
type scheduler struct {
	random
	now      int64
	threads  []*thread
	current  *thread
	runnable []*thread
	idle     []*thread
	// busyActors counts those that have yet to notice that the chaos is over.
	busyActors int
	panicked   func(report string)
}

func (s *scheduler) spawn(owner *node, body func()) {
	if len(s.idle) == 0 {
		s.idle = append(s.idle, s.newThread())
	}
	t := s.idle[len(s.idle)-1]
	t.node, t.body, t.ctx, t.signal, t.wakeAt = owner, body, nil, nil, 0
	s.idle, s.threads = s.idle[:len(s.idle)-1], append(s.threads, t)
}

func (s *scheduler) newThread() *thread {
	t := new(thread)
	t.resume, t.stop = iter.Pull(func(yield func(struct{}) bool) {
		t.suspend = yield
		for s.runBody(t); yield(struct{}{}); {
			s.runBody(t)
		}
	})
	return t
}

func (s *scheduler) runBody(t *thread) {
	defer func() {
		if cause := recover(); cause != nil {
			s.panicked(fmt.Sprintf("%v\n%s", cause, debug.Stack()))
		}
		t.body = nil
	}()
	t.body()
}

// dismiss ends the goroutines that wait for a body.
func (s *scheduler) dismiss() {
	for _, t := range s.idle {
		t.stop()
	}
}

// step runs one thread up to its next wait. It reports false if none can ever run again.
func (s *scheduler) step() bool {
	if s.chance(0.02) { // work takes time, so deadlines also fall while others are runnable
		s.now += int64(s.between(1, 3))
	}
	next := int64(never)
	s.runnable = s.runnable[:0]
	for _, t := range s.threads {
		at := max(t.readyAt(), s.now)
		if at < next {
			next, s.runnable = at, s.runnable[:0]
		}
		if at == next {
			s.runnable = append(s.runnable, t)
		}
	}
	if next == never {
		return false
	}
	s.now, s.current = next, oneOf(s.random, s.runnable...)
	if s.current.resume(); s.current.body == nil {
		s.idle = append(s.idle, s.current)
		s.threads = slices.DeleteFunc(s.threads, func(t *thread) bool { return t == s.current })
	}
	return true
}

// wait suspends the running thread, and reports whether it then received from the signal.
func (s *scheduler) wait(ctx context.Context, signal <-chan struct{}, wakeAt int64) bool {
	t := s.current
	t.ctx, t.signal, t.wakeAt = ctx, signal, wakeAt
	t.suspend(struct{}{})
	if s.now >= wakeAt && s.chance(0.5) { // like select, it may take either of two that are ready
		return false
	}
	select {
	case <-signal:
		return true
	default:
		return false
	}
}

// fire leaves one wake-up in a signal.
func fire(signal chan struct{}) {
	if len(signal) == 0 {
		signal <- struct{}{}
	}
}

// sleep with 0 only lets others run.
func (s *scheduler) sleep(millis int) { s.wait(context.Background(), nil, s.now+int64(millis)) }
