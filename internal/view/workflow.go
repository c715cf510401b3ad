package view

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

func (s *stream) workflow(read *snapshot) error {
	return s.flush(s.writer(read.run.Key, read, read.run).Workflow(read.buffer(), read.tasks))
}

// WriteWorkflow writes a run as a Workflow.
func (v *Reader) WriteWorkflow(ctx context.Context, out Reply, id string, withTasks bool) error {
	return v.send(ctx, out, func(s *stream) error {
		read, err := s.present(id, withTasks)
		if err != nil {
			return err
		}
		defer read.release()
		return s.workflow(read)
	})
}

// Workflow is WriteWorkflow into memory.
func (v *Reader) Workflow(ctx context.Context, id string, withTasks bool) (model.Raw, error) {
	var whole bytes.Buffer
	err := v.WriteWorkflow(ctx, Unmetered{Writer: &whole}, id, withTasks)
	return whole.Bytes(), err
}

func (v *Reader) knownOrStoredHeader(ctx context.Context, id string) (*state.Run, error) {
	if key, spelled := state.KeyIn(id); spelled {
		if run := v.runs.Cached(key); run != nil && run.ID == id && run.Removal == state.Present {
			return run, nil
		}
	}
	return v.runs.Header(ctx, id)
}

// WriteRunState writes a run's status. It reads only the payloads that it shows.
func (v *Reader) WriteRunState(ctx context.Context, out Reply, id string, withOutput, withVariables bool) error {
	return v.send(ctx, out, func(s *stream) error {
		run, err := v.knownOrStoredHeader(ctx, id)
		if err != nil {
			return err
		}
		if withOutput && !run.Output.Loaded() {
			defer s.reserve(0, windowBytes)()
		}
		return s.flush(s.writer(run.Key, v.runs.Source(ctx, run.Key), run).State(nil, withOutput, withVariables))
	})
}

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
