package sqlstore

import (
	"context"
	"sync/atomic"
)

// Calm is a Driver's side of store.Cluster's Calm. A write pays one atomic load for it while nobody waits.
type Calm struct{ current atomic.Pointer[spell] }

type spell struct {
	context.Context
	end context.CancelFunc
}

// Begin returns a context that the next End cancels.
func (c *Calm) Begin() context.Context {
	for {
		if current := c.current.Load(); current != nil {
			return current.Context
		}
		ctx, end := context.WithCancel(context.Background())
		if c.current.CompareAndSwap(nil, &spell{ctx, end}) {
			return ctx
		}
		end()
	}
}

// Watched reports whether End would cancel anything.
func (c *Calm) Watched() bool { return c.current.Load() != nil }

// End follows a write.
func (c *Calm) End() {
	if c.Watched() {
		if ended := c.current.Swap(nil); ended != nil {
			ended.end()
		}
	}
}
