package engine

import (
	"context"
	"errors"
	"io"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/service"
)

// Export writes a present or archived run with its tasks. It is a conflict if the run has changed since it was seen.
// Once it has written anything, any error is a fault.ErrUnavailable.
func (e *Engine) Export(ctx context.Context, out io.Writer, seen *state.Run) error {
	return e.send(ctx, service.Unmetered{Writer: out}, func(s *stream) error {
		read := graph.Must(s.snapshot(seen.Key, true))
		if read.run.Revision != seen.Revision {
			return fault.Conflict("workflow %s has changed", seen.ID)
		}
		// A summary keeps no plan of its own.
		if _, err := e.plan(ctx, read.run.Plan); errors.Is(err, fault.ErrNotFound) && read.run.Removal == state.Archived {
			read.plans[read.run.Plan] = plan.Blank()
		}
		return s.workflow(read)
	})
}

// Expire deletes an ended or archived run. It is a conflict if the run has changed since it was seen.
func (e *Engine) Expire(seen *state.Run) error {
	return e.submitAs(seen.Key, &job{command: decider.Expire{Seen: seen}, id: seen.ID, archivedToo: true})
}
