package api

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"
)

// budget counts what all namespaces hold of something that is limited, and how many of them hold any.
type budget struct{ total, users atomic.Int64 }

// holding is a budget as one namespace has just left it.
type holding struct{ total, own, users int64 }

// add counts an amount for the namespace whose part is own.
func (b *budget) add(own *atomic.Int64, amount int64) holding {
	after := own.Add(amount)
	return holding{total: b.total.Add(amount), own: after, users: b.users.Add(min(after, 1) - min(after-amount, 1))}
}

// within grants a namespace an equal part of a limit even if others have filled that, or one could shut out the rest.
func (h holding) within(limit int64) bool {
	return h.total <= limit || h.own <= limit/max(h.users, 1) && h.total <= 2*limit
}

// turnstile lets one of a namespace's requests at a time wait for a semaphore, which serves in order. So namespaces take turns.
type turnstile struct {
	once  sync.Once
	place chan struct{}
}

func (t *turnstile) acquire(ctx context.Context, shared *semaphore.Weighted, weight int64) error {
	t.once.Do(func() { t.place = make(chan struct{}, 1) })
	select {
	case t.place <- struct{}{}:
		defer func() { <-t.place }()
		return shared.Acquire(ctx, weight)
	case <-ctx.Done():
		return ctx.Err()
	}
}
