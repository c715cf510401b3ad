package feature

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// alwaysRefused is a write that the store always refuses, since its entry is never stored.
var alwaysRefused = state.EntryWrite{Entry: state.Entry{EntryRef: state.EntryRef{Kind: "veto", ID: "veto"}, Version: 1}}

// Rehearse returns nil if a request would start a run, given room under rate limits and quotas. It starts one with a write that
// keeps it from committing, and so meets every other refusal that the real start would.
func (h *Host) Rehearse(ctx context.Context, request *model.StartWorkflowRequest) error {
	_, _, err := h.StartWithEntries(ctx, request, state.Origin{}, func(string) []state.EntryWrite { return []state.EntryWrite{alwaysRefused} })
	switch {
	case err == nil:
		return fault.Conflict("the idempotency key leads to an existing run")
	case errors.Is(err, store.ErrEntry), errors.Is(err, fault.ErrTooMany):
		return nil
	}
	return err
}
