package event

import (
	"context"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// origin is that of a run which the message starts.
func (m *message) origin() state.Origin {
	return state.Origin{Event: m.Name, EventDepth: m.Depth, Masked: m.Masked}
}

// maskStart makes a row hide what the workflow that its action starts would, even if that start is refused.
func (s *Service) maskStart(ctx context.Context, row *logRow, action *model.EventAction) error {
	request := action.StartWorkflow
	if request == nil && action.Signal != nil {
		request = action.Signal.Start
	}
	if request == nil {
		return nil
	}
	view, err := s.host.Catalog.Cached(ctx)
	if err != nil {
		return err
	}
	keys, err := view.MaskedFields(ctx, request)
	row.Masked = slices.Compact(slices.Sorted(slices.Values(slices.Concat(row.Masked, keys))))
	return err
}

// maskedIn returns the keys that the log hides in a row: its own, and those of the run that it reached.
func (l *eventLog) maskedIn(ctx context.Context, row logRow) ([]string, error) {
	run, err := l.reached(ctx, row.Outcome)
	if errors.Is(err, fault.ErrNotFound) {
		return row.Masked, nil
	} else if err != nil {
		return nil, err
	}
	return slices.Concat(row.Masked, run.Masked), nil
}

// reached returns the run that an action took effect in, or the first of several.
func (l *eventLog) reached(ctx context.Context, o outcome) (*state.Run, error) {
	if o.TaskID != "" {
		if address, err := store.AddressOf(ctx, l.host.Store, o.TaskID); err == nil {
			return l.host.Store.Run(ctx, address.Run)
		} else if !errors.Is(err, fault.ErrNotFound) {
			return nil, err
		}
	}
	switch {
	case len(o.Runs) > 0:
		return l.host.Header(ctx, o.Runs[0])
	case o.RunID != "":
		return l.host.Header(ctx, o.RunID)
	}
	return nil, fault.ErrNotFound
}
