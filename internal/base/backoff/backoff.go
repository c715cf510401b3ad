// Package backoff says how long to wait before trying again. The Go SDK uses it, so it imports only the standard library.
package backoff

import (
	"context"
	"math/rand/v2"
	"time"
)

// Policy is a delay that doubles from First until it reaches Longest.
type Policy struct{ First, Longest time.Duration }

// Delay returns the delay that follows so many earlier ones. It is deterministic.
func (p Policy) Delay(earlier int) time.Duration {
	if earlier = max(earlier, 0); p.First > p.Longest>>earlier {
		return p.Longest
	}
	return p.First << earlier
}

// Jittered returns between half and all of Delay, at random, so that those who failed together do not return together.
func (p Policy) Jittered(earlier int) time.Duration {
	half := p.Delay(earlier) / 2
	return half + rand.N(half)
}

// Sleep reports whether the delay passed before ctx ended.
func Sleep(ctx context.Context, delay time.Duration) bool {
	select {
	case <-time.After(delay):
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

// WithGrace returns a context that ends so long after parent has ended, or after the call if that is later.
// It gives the calls under way, and their retries, time to finish.
func WithGrace(parent context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() {
		Sleep(ctx, grace)
		cancel()
	})
	return ctx, func() {
		stop()
		cancel()
	}
}
