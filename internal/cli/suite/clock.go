package suite

import (
	"context"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/base/wake"
)

const never = math.MaxInt64

// clock is the runtime of a private server. Its time moves only when it is told to, and it can tell when nothing works.
type clock struct {
	now atomic.Int64
	// changed remembers that a goroutine has begun to wait, or ended.
	changed chan struct{}

	mu         sync.Mutex
	goroutines int
	waiters    map[*waiter]bool
	// wakings counts the waits that have ended.
	wakings int
}

// waiter is a goroutine in Wait. It answers a probe with still, unless it has left.
type waiter struct {
	timeout                     time.Duration
	until                       int64
	expired, probe, still, left chan struct{}
}

func newClock(now time.Time) *clock {
	c := &clock{changed: make(chan struct{}, 1), waiters: map[*waiter]bool{}}
	c.now.Store(now.UnixMilli())
	return c
}

func (c *clock) Now() int64   { return c.now.Load() }
func (*clock) Uint64() uint64 { return rand.Uint64() }

func (c *clock) change(edit func()) {
	c.mu.Lock()
	edit()
	c.mu.Unlock()
	wake.Up(c.changed)
}

func (c *clock) Go(task func()) {
	c.change(func() { c.goroutines++ })
	go func() {
		defer c.change(func() { c.goroutines-- })
		task()
	}()
}

func (c *clock) Wait(ctx context.Context, signal <-chan struct{}, timeout time.Duration) bool {
	w := &waiter{timeout: timeout, until: never, expired: make(chan struct{}, 1), probe: make(chan struct{}), still: make(chan struct{}), left: make(chan struct{})}
	if timeout < 0 {
		wake.Up(w.expired)
	} else if timeout > 0 {
		w.until = c.Now() + max(timeout.Milliseconds(), 1)
	}
	c.change(func() { c.waiters[w] = true })
	defer close(w.left)
	defer c.change(func() {
		delete(c.waiters, w)
		c.wakings++
	})
	for {
		select {
		case <-signal:
			return true
		case <-ctx.Done():
			return false
		case <-w.expired:
			return false
		case <-w.probe:
		}
		select { // the probe may have come together with one of these
		case <-signal:
			return true
		case <-ctx.Done():
			return false
		case <-w.expired:
			return false
		default:
			w.still <- struct{}{}
		}
	}
}

// rest returns once every goroutine waits for something that has not come.
func (c *clock) rest(ctx context.Context) error {
	for ctx.Err() == nil && !c.isAtRest() {
		select {
		case <-c.changed:
		case <-ctx.Done():
		}
	}
	return context.Cause(ctx)
}

// isAtRest asks each waiter, since one that has been signalled counts as waiting until it runs.
func (c *clock) isAtRest() bool {
	c.mu.Lock()
	if len(c.waiters) < c.goroutines {
		c.mu.Unlock()
		return false
	}
	waiters, wakings := slices.Collect(maps.Keys(c.waiters)), c.wakings
	c.mu.Unlock()
	for _, w := range waiters {
		select {
		case w.probe <- struct{}{}:
		case <-w.left:
			return false
		}
		select {
		case <-w.still:
		case <-w.left:
			return false
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.wakings == wakings
}

// nextExpiry returns when the first of the waits ends whose timeout is at most longest.
func (c *clock) nextExpiry(longest time.Duration) int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	next := int64(never)
	for w := range c.waiters {
		if w.timeout <= longest {
			next = min(next, w.until)
		}
	}
	return next
}

func (c *clock) skipTo(now int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now.Store(max(now, c.Now()))
	for w := range c.waiters {
		if w.until <= now {
			wake.Up(w.expired)
		}
	}
}

// do makes a call to the server, and returns once that is at rest. Time passes only if the call waits for it.
func (c *clock) do(ctx context.Context, call func() error) error {
	result := make(chan error, 1)
	c.Go(func() { result <- call() })
	for {
		if err := c.rest(ctx); err != nil {
			return err
		}
		select {
		case err := <-result:
			return err
		default:
		}
		next := c.nextExpiry(math.MaxInt64)
		if next == never {
			return errors.New("the private server waits for something that will never come")
		}
		c.skipTo(next)
	}
}
