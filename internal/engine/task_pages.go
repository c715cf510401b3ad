package engine

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// TasksOf implements service.Runs.
func (e *Engine) TasksOf(ctx context.Context, out service.Reply, id string, statuses []model.TaskStatus, start, count int) error {
	return e.send(ctx, out, func(s *stream) error {
		run, err := e.header(ctx, id)
		if err != nil {
			return err
		}
		source := &storedRun{e, ctx, run.Key}
		page := source.page(run, statuses, start, count)
		defer s.holdRecords(recordsBehind(run, page.Hits), blobWindow(page.Hits...))()
		rendered := s.writer(run.Key, source, run).Tasks(beginPage(page.Total), page.Hits)
		return s.flush(append(rendered, '}'))
	})
}

// beginPage renders a SearchResult as far as its list.
func beginPage(total int) []byte {
	return append(strconv.AppendInt([]byte(`{"totalHits":`), int64(total), 10), `,"results":`...)
}

// recordsBehind is how many records it may take to render some of a run's.
func recordsBehind(run *state.Run, tasks []*state.Task) int {
	if slices.ContainsFunc(tasks, graph.Assembles) {
		return run.LastTask
	}
	return len(tasks)
}

// page returns records in the API's order, which is that of N except that those skipped by a client come first.
func (s *storedRun) page(run *state.Run, shown []model.TaskStatus, start, count int) (page store.Page[state.Task]) {
	if run.Gapless && run.LastSeq == run.LastTask && len(shown) == 0 {
		page.Total = run.LastTask
		if size := min(count, page.Total-start); size > 0 {
			page.Hits = s.Select(state.Select{After: start, Limit: size})
		}
		return page
	}
	filter := store.TaskFilter{Statuses: storedStatuses(run, shown)}
	var skipped []*state.Task
	if len(run.Skipped) > 0 {
		skipped = s.Select(state.Select{Refs: run.Skipped, InPass: true, Statuses: filter.Statuses})
		skipped = slices.DeleteFunc(skipped, func(t *state.Task) bool { return t.Seq != 0 })
	}
	for _, t := range skipped {
		filter.Except = append(filter.Except, t.N)
	}
	first := skipped[min(start, len(skipped)):min(start+count, len(skipped))]
	filter.Start, filter.Size = max(start-len(skipped), 0), count-len(first)
	page = graph.Must(s.e.Store.PageTasks(s.ctx, s.key, filter))
	return store.Page[state.Task]{Total: len(skipped) + page.Total, Hits: slices.Concat(first, page.Hits)}
}

// storedStatuses returns the statuses of the records that a run shows with one of the given ones, or nil for all.
func storedStatuses(run *state.Run, shown []model.TaskStatus) []model.TaskStatus {
	if len(shown) == 0 {
		return nil
	}
	writer := render.NewWriter(nil, run)
	return slices.DeleteFunc(slices.Clone(model.TaskScheduled.Values()), func(status model.TaskStatus) bool {
		return !slices.Contains(shown, writer.Status(&state.Task{Status: status}))
	})
}

// WriteTask implements service.Tasks.
func (e *Engine) WriteTask(ctx context.Context, out service.Reply, taskID string) error {
	address, ok := state.AddressIn(taskID)
	if !ok {
		return noSuchTask(taskID)
	}
	err := e.send(ctx, out, func(s *stream) error {
		run, err := e.Store.Run(ctx, address.Run)
		if err != nil {
			return err
		}
		t, err := e.record(ctx, address)
		if err != nil {
			return err
		}
		if run.Removal != state.Present {
			return errNoRun
		}
		defer s.holdRecords(recordsBehind(run, []*state.Task{t}), blobWindow(t))()
		return s.flush(s.writer(run.Key, &storedRun{e, ctx, run.Key}, run).Task(nil, t))
	})
	if errors.Is(err, fault.ErrNotFound) {
		return noSuchTask(taskID)
	}
	return err
}
