package engine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/query"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// QueueSizes implements service.Queues. The server's own queues go by their task type.
func (e *Engine) QueueSizes(ctx context.Context, queues ...string) (map[string]service.QueueSize, error) {
	var asked []string // all of them, if a colon leaves open which are meant
	if !slices.ContainsFunc(queues, func(name string) bool { return strings.Contains(name, ":") }) {
		for _, name := range queues {
			asked = append(asked, name, decider.OwnQueue+name)
		}
	}
	stored, err := e.Store.QueueSizes(ctx, asked...)
	sizes := make(map[string]service.QueueSize, len(stored))
	for queue, size := range stored {
		if name := publicName(queue); len(queues) == 0 || slices.Contains(queues, name) {
			sizes[name] = service.QueueSize{Waiting: sizes[name].Waiting + size.Waiting, Held: sizes[name].Held + size.Held}
		}
	}
	return sizes, err
}

// QueueSize implements service.Queues.
func (e *Engine) QueueSize(ctx context.Context, taskType, domain string) (total service.QueueSize, err error) {
	sizes, err := e.Store.QueueSizes(ctx, decider.QueueName(taskType, domain), decider.OwnQueue+decider.PublicQueueName(taskType, domain))
	for _, size := range sizes {
		total.Waiting, total.Held = total.Waiting+size.Waiting, total.Held+size.Held
	}
	return total, err
}

func publicName(queue string) string {
	if own, isOwn := strings.CutPrefix(queue, decider.OwnQueue); isOwn {
		return own
	}
	return decider.PublicQueueName(decider.SplitQueue(queue))
}

func tasksOfType(taskType string, start, size int, statuses ...string) store.Search[state.Task] {
	return store.Search[state.Task]{Start: start, Size: size, Where: and(
		&query.Expr{Field: query.TaskType, Op: query.OpEqual, Values: []string{taskType}},
		&query.Expr{Field: query.Status, Op: query.OpIn, Values: statuses},
	)}
}

// OpenTasks implements service.Queues.
func (e *Engine) OpenTasks(ctx context.Context, out service.Reply, taskType string, start, count int) (found bool, err error) {
	search := tasksOfType(taskType, start, count, string(model.TaskScheduled), string(model.TaskInProgress))
	err = e.send(ctx, out, func(s *stream) error {
		hits := graph.Must(e.Store.SearchTasks(ctx, search)).Hits
		defer s.holdHits(hits)()
		found = len(hits) > 0
		return s.flush(s.tasks(nil, hits))
	})
	return found, err
}

// Requeue implements service.Queues.
func (e *Engine) Requeue(ctx context.Context, taskType string) (int, error) {
	if plan.IsSystem(taskType) {
		return 0, nil
	}
	// All are listed before any is released, or a task that is claimed again at once would be released twice.
	var count int
	var held []*state.Task
	search := tasksOfType(taskType, 0, 1, string(model.TaskScheduled), string(model.TaskInProgress))
	search.Keep = func(t *state.Task) bool { // keeping none, it sees every match
		if count++; t.Status == model.TaskInProgress {
			held = append(held, &state.Task{Run: t.Run, N: t.N, PollCount: t.PollCount, TaskDetail: state.TaskDetail{Resets: t.Resets}})
		}
		return false
	}
	if _, err := e.Store.SearchTasks(ctx, search); err != nil {
		return 0, err
	}
	var failure atomic.Pointer[error]
	released := newGroup(e.Runtime)
	for _, t := range held {
		released.add()
		e.postInternal(t.Run, &job{command: &decider.Release{Claim: t, Abandoned: true}, record: t.N, afresh: true}, nil, func(err error) {
			if err != nil && !errors.Is(err, fault.ErrNotFound) {
				failure.Store(&err)
			}
			released.done()
		})
	}
	released.Wait(0)
	return count, model.Value(failure.Load())
}

// Parked implements service.Queues.
func (e *Engine) Parked(ctx context.Context) ([]service.Parked, error) {
	const most = 1000
	rows, err := e.Store.Parked(ctx, most)
	if err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, e.courier.waitsItsTurn)
	parked := make([]service.Parked, len(rows))
	for i, row := range rows {
		parked[i] = service.Parked{Kind: "message", Attempts: row.Attempts, NextTime: row.Due}
		var key state.Key
		if row.Deadline == nil {
			key = row.Message.From
		} else if parked[i].Kind, key = "deadline", row.Deadline.Run; row.Deadline.N != 0 {
			parked[i].TaskID = row.Deadline.ID()
		}
		if run, err := e.Store.Run(ctx, key); err == nil {
			parked[i].WorkflowID = run.ID
		}
	}
	return parked, nil
}
