package store

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// Ledger reads and writes entries that belong to no run.
type Ledger struct {
	Store
	// Record commits entries, or fails with ErrEntry if one is not as it was read.
	Record func(writes ...state.EntryWrite) error
}

// DirectLedger is for a command that has no engine to commit through.
func DirectLedger(ctx context.Context, s Store) Ledger {
	return Ledger{Store: s, Record: func(writes ...state.EntryWrite) error {
		for {
			// A Change needs a key that no run has.
			key := state.Key(s.Now()<<state.KeyCounterBits | rand.Int64N(1<<state.KeyCounterBits))
			outcome, err := s.Commit(ctx, &Batch{Now: s.Now(), Node: rand.Int64() | 1, Changes: []*state.Change{{Key: key, Entries: writes}}})
			if err != nil {
				return err
			}
			if !errors.Is(outcome.Refusals[0], ErrStale) {
				return outcome.Refusals[0]
			}
		}
	}}
}
