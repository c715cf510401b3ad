package feature

import (
	"context"
	"errors"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
)

const (
	pruneChunk = 500
	// prunePause leaves the store to running work between two chunks.
	prunePause = 10 * time.Millisecond
	// Rounds are half of the shortest age apart, within these bounds.
	minInterval = time.Second
	maxInterval = time.Minute
)

// Expiry says when the entries of a kind are deleted. One that is due, or has the status Spared, stays.
type Expiry struct {
	Kind   state.EntryKind
	Age    time.Duration
	Spared string
}

// Prune deletes old entries now and then, until ctx ends. Every node may do so.
func (h *Host) Prune(ctx context.Context, expiries ...Expiry) error {
	interval := maxInterval
	for _, expiry := range expiries {
		interval = max(min(interval, expiry.Age/2), minInterval)
	}
	for h.Wait(ctx, nil, interval); ctx.Err() == nil; h.Wait(ctx, nil, interval) {
		for _, expiry := range expiries {
			err := h.prune(ctx, expiry)
			if err != nil && ctx.Err() == nil && !errors.Is(err, fault.ErrUnavailable) { // the engine reports outages
				h.Logger.Warn("old entries could not be pruned", "entry", expiry.Kind, "error", err)
			}
		}
	}
	return ctx.Err()
}

func (h *Host) prune(ctx context.Context, expiry Expiry) error {
	for before := h.Now() - expiry.Age.Milliseconds(); ctx.Err() == nil; h.Wait(ctx, nil, prunePause) {
		count, err := h.Store.PruneEntries(ctx, expiry.Kind, before, expiry.Spared, pruneChunk)
		if err != nil || count < pruneChunk {
			return err
		}
	}
	return ctx.Err()
}
