package engine

import (
	"cmp"
	"context"
	"sync/atomic"
)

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
