package signal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// A gate is an entry for one workflow name and correlation id. A sender reads it before looking for a run, and rewrites it
// with the run that it starts. So of all who found none, on any node, one starts it, and the rest look again.
const (
	guards state.EntryKind = "signal-start"
	// guardRetention is when a gate may be pruned. Versions then begin again, so no sender relies on one of even half that age.
	guardRetention = 48 * time.Hour
)

func (p *parcel) readGate(ctx context.Context) (state.EntryWrite, error) {
	ref := state.EntryRef{Kind: guards, ID: state.EntryID(p.letters[0].WorkflowName, p.letters[0].CorrelationID)}
	for {
		entry, err := p.host.Store.Entry(ctx, ref)
		if err != nil {
			return state.EntryWrite{}, err
		}
		gate := state.EntryWrite{Entry: state.Entry{EntryRef: ref, Version: entry.Version, Time: p.host.Now()}}
		if entry.Version == 0 || gate.Time-entry.Time < guardRetention.Milliseconds()/2 {
			return gate, nil
		}
		if err := p.host.CommitEntries(gate); err != nil && !errors.Is(err, store.ErrEntry) {
			return gate, err
		}
	}
}

// sendOrStart leaves in the parcel, at each turn, the letters that no run has judged.
func (p *parcel) sendOrStart(ctx context.Context) error {
	for {
		gate, err := p.readGate(ctx)
		if err == nil {
			err = p.sendByKey(ctx)
		}
		if err != nil {
			return err
		}
		p.letters = slices.DeleteFunc(slices.Clone(p.letters), func(l letter) bool { return !missed(*l.answer) })
		if len(p.letters) > 0 && p.witness.Settled != nil {
			if settled, err := p.witness.Settled(ctx); settled || err != nil {
				return err
			}
		}
		if err = p.startByFirst(ctx, gate); !errors.Is(err, store.ErrEntry) {
			return err
		}
	}
}

// startByFirst starts a run for the first letter that can, with that letter and all after it.
func (p *parcel) startByFirst(ctx context.Context, gate state.EntryWrite) error {
	for ; len(p.letters) > 0; p.letters = p.letters[1:] {
		first := p.letters[0]
		if first.Start == nil {
			continue
		}
		command := p.command()
		id, created, err := p.host.StartWithEntries(ctx, first.Start, p.witness.Origin, func(string) []state.EntryWrite {
			return append(p.marks(command), gate)
		}, command)
		switch {
		case fault.IsRefusal(err):
			// It may be the idempotency key or the place of the run that a racing sender has started.
			if stored, err := p.host.Store.Entry(ctx, gate.EntryRef); err != nil {
				return err
			} else if stored.Version != gate.Version {
				return store.ErrEntry
			}
			*first.answer = refused(fmt.Errorf("start: %w", err))
			continue
		case err != nil:
			return err
		case !created: // its idempotency key belongs to this run
			return p.deliver(ctx, []store.RunRef{{ID: id}})
		}
		for i, l := range p.letters {
			*l.answer = command.Answers[i]
		}
		return nil
	}
	return nil
}
