package engine

import (
	"context"

	"github.com/attacca-engine/attacca/internal/decider"
	"github.com/attacca-engine/attacca/internal/fault"
	"github.com/attacca-engine/attacca/internal/state"
	"github.com/attacca-engine/attacca/model"
)

// Export renders a present or archived run with its tasks. It is a conflict if the run has changed since it was seen.
func (e *Engine) Export(ctx context.Context, seen *state.Run) (model.Raw, error) {
	run, tasks, err := e.Store.Snapshot(ctx, seen.Key, true)
	if err != nil {
		return nil, err
	}
	if run.Revision != seen.Revision {
		return nil, fault.Conflict("workflow %s has changed", run.ID)
	}
	s, err := e.prepare(ctx, run, tasks)
	if err != nil {
		return nil, err
	}
	return s.workflow(), nil
}

// Expire deletes an ended or archived run. It is a conflict if the run has changed since it was seen.
func (e *Engine) Expire(seen *state.Run) error {
	return e.submitAs(seen.Key, &job{command: decider.Expire{Seen: seen}, id: seen.ID, archivedToo: true})
}
