package engine

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// header returns a present run, without its large payloads.
func (e *Engine) header(ctx context.Context, id string) (*state.Run, error) {
	key, err := e.keyOf(ctx, id)
	if err != nil {
		return nil, err
	}
	run, err := e.Store.Run(ctx, key)
	if err == nil && (run.ID != id || run.Removal != state.Present) {
		err = noSuchRun(id)
	}
	return run, orNoSuchRun(id, err)
}

// rereading repeats a piecemeal read whose blobs were replaced under it.
func rereading(read func() error) (err error) {
	const tries = 3
	for range tries {
		if err = read(); !errors.Is(err, fault.ErrNotFound) {
			break
		}
	}
	return err
}

// Running implements service.Runs.
func (e *Engine) Running(ctx context.Context, name string, version int, from, to int64) ([]string, error) {
	filter := store.RunFilter{Name: name, Statuses: openStatuses}
	if from != 0 && to != 0 {
		filter = store.RunFilter{Name: name, Version: &version, StartedFrom: from, StartedTo: to}
	}
	return e.listIDs(ctx, filter)
}

// maxCorrelated bounds the runs that one correlation id lists; they are the newest.
const maxCorrelated = 5000

// Correlated implements service.Runs.
func (e *Engine) Correlated(ctx context.Context, name, correlationID string, includeClosed bool) ([]string, error) {
	if correlationID == "" {
		return nil, nil
	}
	filter := store.RunFilter{Name: name, CorrelationID: correlationID, Limit: maxCorrelated}
	if !includeClosed {
		filter.Statuses = []model.WorkflowStatus{model.WorkflowRunning}
	}
	return e.listIDs(store.Aside(ctx), filter)
}

func (e *Engine) listIDs(ctx context.Context, filter store.RunFilter) ([]string, error) {
	runs, err := e.Store.ListRuns(ctx, filter)
	ids := make([]string, len(runs))
	for i, run := range runs {
		ids[i] = run.ID
	}
	return ids, err
}
