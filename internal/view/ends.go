package view

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// WriteEnd writes an ended run as a RunEnd. It writes nothing if the run has lost that output since, by being reopened or removed.
func (v *Reader) WriteEnd(ctx context.Context, out Reply, run *state.Run) error {
	err := v.send(ctx, out, func(s *stream) error {
		if !run.Output.Loaded() {
			defer s.reserve(0, windowBytes)()
		}
		return s.flush(s.writer(run.Key, v.runs.Source(ctx, run.Key), run).End(nil))
	})
	if !errors.Is(err, fault.ErrNotFound) {
		return err
	}
	if now, unread := v.runs.Header(ctx, run.ID); unread == nil && now.Revision == run.Revision {
		return err
	}
	return nil
}
