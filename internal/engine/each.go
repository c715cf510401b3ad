package engine

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/attacca-engine/attacca/internal/store"
)

// maxAtOnce bounds the tasks of one call of Each that are worked on together.
const maxAtOnce = 64

// Each calls task with every number below count, several at a time, and returns the first one's error.
func (e *Engine) Each(count int, task func(i int) error) error {
	return e.EachOf(count, maxAtOnce, task)
}

// EachOf is Each with up to atOnce tasks at a time.
func (e *Engine) EachOf(count, atOnce int, task func(i int) error) error {
	if count == 1 {
		return task(0)
	}
	failures := make([]error, count)
	workers := min(count, atOnce)
	done := make(chan struct{}, workers)
	var taken atomic.Int64
	for range workers {
		e.Runtime.Go(func() {
			for i := int(taken.Add(1)) - 1; i < count; i = int(taken.Add(1)) - 1 {
				failures[i] = task(i)
			}
			done <- struct{}{}
		})
	}
	for range workers {
		e.Runtime.Wait(context.Background(), done, 0)
	}
	return cmp.Or(failures...)
}

// runsPerPage is how many runs PagesOfRuns holds at a time.
const runsPerPage = 2000

// PagesOfRuns shows visit the runs that a filter picks, newest first. No page is empty.
func (e *Engine) PagesOfRuns(ctx context.Context, filter store.RunFilter, visit func([]store.RunRef) error) error {
	for filter.Limit = runsPerPage; ; {
		runs, err := e.Store.ListRuns(ctx, filter)
		if err != nil || len(runs) == 0 {
			return err
		}
		if err := visit(runs); err != nil || len(runs) < runsPerPage {
			return err
		}
		filter.Before = runs[len(runs)-1].Key
	}
}
