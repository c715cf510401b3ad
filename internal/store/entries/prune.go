package entries

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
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

// Clock is the part of an engine's Runtime that a Pruner waits by.
type Clock interface {
	Now() int64
	Wait(ctx context.Context, signal <-chan struct{}, timeout time.Duration) bool
}

// Pruner deletes old entries. Every node may run one.
type Pruner struct {
	Store  store.Entries
	Clock  Clock
	Logger *slog.Logger
}

// Run prunes now and then, until ctx ends.
func (p Pruner) Run(ctx context.Context, expiries ...Expiry) {
	interval := maxInterval
	for _, expiry := range expiries {
		interval = max(min(interval, expiry.Age/2), minInterval)
	}
	for p.Clock.Wait(ctx, nil, interval); ctx.Err() == nil; p.Clock.Wait(ctx, nil, interval) {
		for _, expiry := range expiries {
			err := p.prune(ctx, expiry)
			if err != nil && ctx.Err() == nil && !errors.Is(err, fault.ErrUnavailable) { // the engine reports outages
				p.Logger.Warn("old entries could not be pruned", "entry", expiry.Kind, "error", err)
			}
		}
	}
}

func (p Pruner) prune(ctx context.Context, expiry Expiry) error {
	for before := p.Clock.Now() - expiry.Age.Milliseconds(); ctx.Err() == nil; p.Clock.Wait(ctx, nil, prunePause) {
		count, err := p.Store.PruneEntries(ctx, expiry.Kind, before, expiry.Spared, pruneChunk)
		if err != nil || count < pruneChunk {
			return err
		}
	}
	return ctx.Err()
}
