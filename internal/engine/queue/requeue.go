package queue

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// OpenTasksOf returns the search for the open tasks of one type.
func OpenTasksOf(taskType string, start, size int) store.Search[state.Task] {
	return store.Search[state.Task]{Start: start, Size: size, Where: &query.Expr{And: []*query.Expr{
		{Field: query.TaskType, Op: query.OpEqual, Values: []string{taskType}},
		{Field: query.Status, Op: query.OpIn, Values: []string{string(model.TaskScheduled), string(model.TaskInProgress)}},
	}}}
}

// Requeue offers every open worker task of a type again, and counts them.
func (qs *Queues) Requeue(ctx context.Context, taskType string) (int, error) {
	if row := kind.Of(taskType); row.Class != kind.Worker && !row.Is(kind.AI) { // a run may leave those to workers
		return 0, nil
	}
	// All are listed before any is released, or a task that is claimed again at once would be released twice.
	var count int
	var claimed []*state.Task
	search := OpenTasksOf(taskType, 0, 1)
	search.Keep = func(t *state.Task) bool { // keeping none, it sees every match
		count++
		if t.Status == model.TaskInProgress {
			claimed = append(claimed, &state.Task{Run: t.Run, N: t.N, PollCount: t.PollCount, TaskDetail: state.TaskDetail{Resets: t.Resets}})
		}
		return false
	}
	if _, err := qs.store.SearchTasks(ctx, search); err != nil {
		return 0, err
	}
	var failure atomic.Pointer[error]
	released := make(chan struct{}, len(claimed))
	for _, t := range claimed {
		qs.host.Release(&decider.Release{Claim: t, Abandoned: true}, func(err error) {
			if err != nil && !errors.Is(err, fault.ErrNotFound) {
				failure.Store(&err)
			}
			released <- struct{}{}
		})
	}
	for range claimed {
		qs.clock.Wait(context.Background(), released, 0)
	}
	return count, model.Value(failure.Load())
}
