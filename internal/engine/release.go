package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/store"
)

// Holdings lists the tasks that workers hold.
func (ts *Tasks) Holdings(ctx context.Context) ([]store.Holding, error) {
	return ts.store.Holdings(ctx)
}

// Release offers the tasks that a worker holds to others, and counts them. That worker's results no longer count for them.
func (ts *Tasks) Release(ctx context.Context, workerID string) (int, error) {
	held, err := ts.Holdings(ctx)
	if err != nil {
		return 0, err
	}
	held = slices.DeleteFunc(held, func(h store.Holding) bool { return h.WorkerID != workerID })
	var released atomic.Int64
	failures, jobs := make([]error, len(held)), newGroup(ts.runtime)
	for i, h := range held {
		command := &decider.TakeBack{N: h.N, WorkerID: workerID}
		jobs.add()
		// They all take one turn, so that a worker who held thousands delays nobody.
		ts.mailboxes.postInTurn(0, h.Run, &job{command: command, task: h.N, afresh: true}, nil, func(err error) {
			defer jobs.done()
			if err == nil && command.Taken {
				released.Add(1)
			} else if !errors.Is(err, fault.ErrNotFound) {
				failures[i] = err
			}
		})
	}
	jobs.Wait(0)
	return int(released.Load()), cmp.Or(failures...)
}
