package attaccatest

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"
)

// clock is the engine's runtime: real time that can jump forward.
type clock struct {
	mu     sync.Mutex
	offset time.Duration
	// jumped is closed at the next jump.
	jumped chan struct{}
}

func (c *clock) read() (now time.Time, jumped <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Now().Add(c.offset), c.jumped
}

func (c *clock) advance(duration time.Duration) {
	c.mu.Lock()
	defer c.mu.Unlock()
	close(c.jumped)
	c.offset, c.jumped = c.offset+duration, make(chan struct{})
}

func (c *clock) Now() int64 {
	now, _ := c.read()
	return now.UnixMilli()
}

func (*clock) Go(task func()) { go task() }
func (*clock) Uint64() uint64 { return rand.Uint64() }

// Wait ends early at a jump. The engine works out a timeout before it calls, so a jump in between
// leaves it too long; its timer looks for due work at short intervals in any case.
func (c *clock) Wait(ctx context.Context, signal <-chan struct{}, timeout time.Duration) bool {
	now, jumped := c.read()
	for deadline := now.Add(timeout); ; now, jumped = c.read() {
		var expired <-chan time.Time
		if timeout != 0 {
			expired = time.After(deadline.Sub(now))
		}
		select {
		case <-signal:
			return true
		case <-jumped:
			continue
		case <-ctx.Done():
		case <-expired:
		}
		return false
	}
}
