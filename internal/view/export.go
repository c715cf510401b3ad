package view

import (
	"context"
	"errors"
	"io"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// Export writes a present or archived run with its tasks. It is a conflict if the run has changed since it was seen.
// Once it has written anything, any error is a fault.ErrUnavailable.
func (v *Reader) Export(ctx context.Context, out io.Writer, seen *state.Run) error {
	return v.send(ctx, Unmetered{Writer: out}, func(s *stream) error {
		read := graph.Must(s.snapshot(seen.Key, true))
		if read.run.Revision != seen.Revision {
			return fault.Conflict("workflow %s has changed", seen.ID)
		}
		// A summary keeps no plan of its own.
		if _, err := v.engine.Plans.ByHash(ctx, read.run.Plan); errors.Is(err, fault.ErrNotFound) && read.run.Removal == state.Archived {
			read.plans[read.run.Plan] = plan.Blank()
		}
		return s.workflow(read)
	})
}
