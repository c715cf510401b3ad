package view

import (
	"context"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// Running lists the ids of a workflow's open runs or, if from and to are both set, of one version's runs started then.
func (v *Reader) Running(ctx context.Context, name string, version int, from, to int64) ([]string, error) {
	filter := store.RunFilter{Name: name, Statuses: engine.OpenStatuses}
	if from != 0 && to != 0 {
		filter = store.RunFilter{Name: name, Version: &version, StartedFrom: from, StartedTo: to}
	}
	return v.listIDs(ctx, filter)
}

// maxCorrelated bounds the runs that one correlation id lists; they are the newest.
const maxCorrelated = 5000

// Correlated lists the ids of the runs with a correlation id, newest first.
func (v *Reader) Correlated(ctx context.Context, name, correlationID string, includeClosed bool) ([]string, error) {
	if correlationID == "" {
		return nil, nil
	}
	filter := store.RunFilter{Name: name, CorrelationID: correlationID, Limit: maxCorrelated}
	if !includeClosed {
		filter.Statuses = []model.WorkflowStatus{model.WorkflowRunning}
	}
	return v.listIDs(store.LowPriority(ctx), filter)
}

func (v *Reader) listIDs(ctx context.Context, filter store.RunFilter) ([]string, error) {
	runs, err := v.store.ListRuns(ctx, filter)
	return slice.Map(runs, func(run store.RunRef) string { return run.ID }), err
}
