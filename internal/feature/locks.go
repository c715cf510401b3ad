package feature

import (
	"context"
	"sync"
)

// Locks lets a node's goroutines take turns under a name. They only save work: guards see to what is right.
type Locks struct {
	mu sync.Mutex
	// last has the signal that the latest to come will give when it is done.
	last map[string]chan struct{}
}

// Lock waits for all who came earlier, or until ctx ends, and reports whether there were any.
func (l *Locks) Lock(ctx context.Context, host *Host, name string) (unlock func(), waited bool) {
	done := make(chan struct{}, 1)
	l.mu.Lock()
	if l.last == nil {
		l.last = map[string]chan struct{}{}
	}
	earlier := l.last[name]
	l.last[name] = done
	l.mu.Unlock()
	if earlier != nil {
		host.Wait(ctx, earlier, 0)
	}
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		if done <- struct{}{}; l.last[name] == done {
			delete(l.last, name)
		}
	}, earlier != nil
}
