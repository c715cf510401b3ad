package view

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// TasksOf writes a page of a run's attempts. No statuses means all.
func (v *Reader) TasksOf(ctx context.Context, out Reply, id string, statuses []model.TaskStatus, start, count int) error {
	return v.send(ctx, out, func(s *stream) error {
		run, err := v.runs.Header(ctx, id)
		if err != nil {
			return err
		}
		source := v.runs.Source(ctx, run.Key)
		page := v.page(ctx, source, run, statuses, start, count)
		defer s.reserve(attemptsBehind(run, page.Hits), blobWindow(page.Hits...))()
		rendered := s.writer(run.Key, source, run).Tasks(beginPage(page.Total), page.Hits)
		return s.flush(append(rendered, '}'))
	})
}

// beginPage renders a SearchResult as far as its list.
func beginPage(total int) []byte {
	return append(strconv.AppendInt([]byte(`{"totalHits":`), int64(total), 10), `,"results":`...)
}

// attemptsBehind is how many attempts it may take to render some of a run's.
func attemptsBehind(run *state.Run, tasks []*state.Task) int {
	if slices.ContainsFunc(tasks, graph.Assembles) {
		return run.LastTask
	}
	return len(tasks)
}

// page returns attempts in the API's order, which is that of N except that those skipped by a client come first.
func (v *Reader) page(ctx context.Context, source graph.Source, run *state.Run, shown []model.TaskStatus, start, count int) (page store.Page[state.Task]) {
	if run.Gapless && run.LastSeq == run.LastTask && len(shown) == 0 {
		page.Total = run.LastTask
		if size := min(count, page.Total-start); size > 0 {
			page.Hits = source.Select(state.Select{After: start, Limit: size})
		}
		return page
	}
	filter := store.TaskFilter{Statuses: storedStatuses(run, shown)}
	var skipped []*state.Task
	if len(run.Skipped) > 0 {
		skipped = source.Select(state.Select{Refs: run.Skipped, InPass: true, Statuses: filter.Statuses})
		skipped = slices.DeleteFunc(skipped, func(t *state.Task) bool { return t.Seq != 0 })
	}
	for _, t := range skipped {
		filter.Except = append(filter.Except, t.N)
	}
	first := skipped[min(start, len(skipped)):min(start+count, len(skipped))]
	filter.Start, filter.Size = max(start-len(skipped), 0), count-len(first)
	page = graph.Must(v.store.PageTasks(ctx, run.Key, filter))
	return store.Page[state.Task]{Total: len(skipped) + page.Total, Hits: slices.Concat(first, page.Hits)}
}

// storedStatuses returns the statuses of the attempts that a run shows with one of the given ones, or nil for all.
func storedStatuses(run *state.Run, shown []model.TaskStatus) []model.TaskStatus {
	if len(shown) == 0 {
		return nil
	}
	writer := render.NewWriter(nil, run)
	return slices.DeleteFunc(slices.Clone(model.TaskScheduled.Values()), func(status model.TaskStatus) bool {
		return !slices.Contains(shown, writer.Status(&state.Task{Status: status}))
	})
}

// WriteTask writes one attempt as a Task.
func (v *Reader) WriteTask(ctx context.Context, out Reply, taskID string) error {
	address, err := store.AddressOf(ctx, v.store, taskID)
	if err != nil {
		return err
	}
	err = v.send(ctx, out, func(s *stream) error {
		run, err := v.store.Run(ctx, address.Run)
		if err != nil {
			return err
		}
		t, err := v.runs.Task(ctx, address)
		if err != nil {
			return err
		}
		if run.Removal != state.Present {
			return fault.ErrNotFound
		}
		defer s.reserve(attemptsBehind(run, []*state.Task{t}), blobWindow(t))()
		return s.flush(s.writer(run.Key, v.runs.Source(ctx, run.Key), run).Task(nil, t))
	})
	if errors.Is(err, fault.ErrNotFound) {
		return engine.NoSuchTask(taskID)
	}
	return err
}

// OpenTasks writes a page of the open tasks of one type.
func (v *Reader) OpenTasks(ctx context.Context, out Reply, taskType string, start, count int) (found bool, err error) {
	err = v.send(ctx, out, func(s *stream) error {
		hits := graph.Must(v.store.SearchTasks(ctx, queue.OpenTasksOf(taskType, start, count))).Hits
		defer s.reserveForHits(hits)()
		found = len(hits) > 0
		return s.flush(s.tasks(nil, hits))
	})
	return found, err
}

// TaskType returns the type of a task, without reading its run.
func (v *Reader) TaskType(ctx context.Context, taskID string) (string, error) {
	t, err := v.task(ctx, taskID)
	if err != nil {
		return "", err
	}
	return t.Type, nil
}
