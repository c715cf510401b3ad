package event

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store"
)

// NoteKind is the kind of the entries in which providers keep their place. They never expire.
const NoteKind state.EntryKind = "broker-note"

// notes implements broker.Notes for one event.
type notes struct {
	host  *feature.Host
	event string
}

func (n notes) entry(ctx context.Context, key string) (*state.Entry, error) {
	return n.host.Store.Entry(ctx, state.EntryRef{Kind: NoteKind, ID: state.EntryID(n.event, key)})
}

func (n notes) Get(ctx context.Context, key string) (string, error) {
	entry, err := n.entry(ctx, key)
	if err != nil {
		return "", err
	}
	return string(entry.Body), nil
}

func (n notes) Set(ctx context.Context, key, value string) error {
	_, err := n.write(ctx, key, value, true)
	return err
}

func (n notes) Keep(ctx context.Context, key, value string) (string, error) {
	return n.write(ctx, key, value, false)
}

func (n notes) write(ctx context.Context, key, value string, replace bool) (string, error) {
	for {
		entry, err := n.entry(ctx, key)
		if err != nil {
			return "", err
		}
		if stored := string(entry.Body); stored == value || entry.Version != 0 && !replace {
			return stored, nil
		}
		entry.Body, entry.Time = []byte(value), n.host.Now()
		if err := n.host.CommitEntries(state.EntryWrite{Entry: *entry}); !errors.Is(err, store.ErrEntry) {
			return value, err
		}
	}
}
