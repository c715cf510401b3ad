package signal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
)

// A start guard is an entry for one workflow name and correlation id. A sender reads it before looking for a run, and rewrites it
// with the run that it starts. So of all who found none, on any node, one starts it, and the rest look again.
const (
	guards state.EntryKind = "signal-start"
	// guardRetention is when a guard may be pruned. Versions then begin again, so no sender relies on one of even half that age.
	guardRetention = 48 * time.Hour
)

func (b *batch) readGuard(ctx context.Context) (state.EntryWrite, error) {
	ref := state.EntryRef{Kind: guards, ID: state.EntryID(b.requests[0].WorkflowName, b.requests[0].CorrelationID)}
	for {
		entry, err := b.host.Store.Entry(ctx, ref)
		if err != nil {
			return state.EntryWrite{}, err
		}
		guard := state.EntryWrite{Entry: state.Entry{EntryRef: ref, Version: entry.Version, Time: b.host.Now()}}
		if entry.Version == 0 || guard.Time-entry.Time < guardRetention.Milliseconds()/2 {
			return guard, nil
		}
		if err := entries.IgnoreRace(b.host.CommitEntries(guard)); err != nil {
			return guard, err
		}
	}
}

// sendOrStart leaves in the batch, at each pass, the requests that no run has answered.
func (b *batch) sendOrStart(ctx context.Context) error {
	for {
		guard, err := b.readGuard(ctx)
		if err == nil {
			err = b.sendByKey(ctx)
		}
		if err != nil {
			return err
		}
		b.requests = slices.DeleteFunc(slices.Clone(b.requests), func(r request) bool { return !missed(*r.answer) })
		if len(b.requests) > 0 && b.sender.Committed != nil {
			if committed, err := b.sender.Committed(ctx); committed || err != nil {
				return err
			}
		}
		if err = b.startByFirst(ctx, guard); !errors.Is(err, store.ErrEntry) {
			return err
		}
	}
}

// startByFirst starts a run for the first request that can, with that request and all after it.
func (b *batch) startByFirst(ctx context.Context, guard state.EntryWrite) error {
	for ; len(b.requests) > 0; b.requests = b.requests[1:] {
		first := b.requests[0]
		if first.Start == nil {
			continue
		}
		command := b.command()
		id, created, err := b.host.StartWithEntries(ctx, first.Start, b.sender.Origin, func(string) []state.EntryWrite {
			return append(b.entriesFor(command), guard)
		}, command)
		switch {
		case fault.IsRefusal(err):
			// It may be the idempotency key or the rate limit's slot of the run that a racing sender has started.
			if stored, err := b.host.Store.Entry(ctx, guard.EntryRef); err != nil {
				return err
			} else if stored.Version != guard.Version {
				return store.ErrEntry
			}
			*first.answer = refused(fmt.Errorf("start: %w", err))
			if engine.IsOverQuota(err) {
				b.overQuota = err
			}
			continue
		case err != nil:
			return err
		case !created: // its idempotency key belongs to this run
			return b.deliver(ctx, []store.RunRef{{ID: id}})
		}
		for i, r := range b.requests {
			*r.answer = command.Answers[i]
		}
		return nil
	}
	return nil
}
