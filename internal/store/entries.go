package store

import (
	"context"
	"errors"
	"math/rand/v2"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// ErrEntry refuses a Change because one of its entries is not at the version that was read.
var ErrEntry = errors.New("an entry has changed")

// Entries reads what Changes write besides runs.
type Entries interface {
	// Entry returns one with Version 0 if there is none.
	Entry(ctx context.Context, ref state.EntryRef) (*state.Entry, error)
	FindEntries(ctx context.Context, filter EntryFilter) (Page[state.Entry], error)
	// PruneEntries deletes up to limit entries of a kind that are older than before, not due and without the status keep.
	// It returns how many.
	PruneEntries(ctx context.Context, kind state.EntryKind, before int64, keep string, limit int) (int, error)
	// Messages returns the unconsumed messages of a run with a Seq below before, by Seq.
	Messages(ctx context.Context, from state.Key, before int64) ([]state.Envelope, error)
}

// EntryFilter picks a page of one kind's entries, by Time and then ID. Every label that is set must match.
type EntryFilter struct {
	Kind state.EntryKind
	state.Labels
	// From and To, unless 0, bound Time and are inclusive.
	From, To    int64
	NewestFirst bool
	Start, Size int
	// Head, unless 0, cuts each Body to that many bytes.
	Head int
	// Count asks for the Total, which stops at CountLimit unless the page lies beyond.
	Count bool
}

// EntryStore reads and writes entries that belong to no run.
type EntryStore struct {
	Store
	// CommitEntries commits entries, or fails with ErrEntry if one is not as it was read.
	CommitEntries func(writes ...state.EntryWrite) error
}

// DirectEntryStore is for a command that has no engine to commit through.
func DirectEntryStore(ctx context.Context, s Store) EntryStore {
	return EntryStore{Store: s, CommitEntries: func(writes ...state.EntryWrite) error {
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
