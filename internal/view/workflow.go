package view

import (
	"bytes"
	"context"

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
			defer s.holdRecords(0, windowBytes)()
		}
		return s.flush(s.writer(run.Key, v.runs.Source(ctx, run.Key), run).State(nil, withOutput, withVariables))
	})
}
