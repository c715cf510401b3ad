package feature

import (
	"cmp"
	"context"
	"errors"
	"slices"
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
	shortest := slices.MinFunc(expiries, func(a, b Expiry) int { return cmp.Compare(a.Age, b.Age) }).Age
	for {
		calm := h.Calm()
		h.Wait(ctx, nil, max(min(maxInterval, shortest/2), minInterval))
		if h.Linger(calm, shortest); ctx.Err() != nil {
			return ctx.Err()
		}
		for _, expiry := range expiries {
			err := h.prune(ctx, expiry)
			if err != nil && ctx.Err() == nil && !errors.Is(err, fault.ErrUnavailable) { // the engine reports outages
				h.Logger.Warn("old entries could not be pruned", "entry", expiry.Kind, "error", err)
			}
		}
	}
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
