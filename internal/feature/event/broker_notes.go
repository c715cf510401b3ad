package event

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store/entries"
)

// NoteKind is the kind of the entries in which providers keep their position. They never expire.
const NoteKind state.EntryKind = "broker-note"

// notes implements broker.Notes for one event.
type notes struct {
	host  *feature.Host
	event string
}

func (n notes) ref(key string) state.EntryRef {
	return state.EntryRef{Kind: NoteKind, ID: state.EntryID(n.event, key)}
}

func (n notes) Get(ctx context.Context, key string) (string, error) {
	entry, err := n.host.Store.Entry(ctx, n.ref(key))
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

func (n notes) write(ctx context.Context, key, value string, replace bool) (stored string, err error) {
	err = entries.Edit(ctx, n.host.Store, n.ref(key), func(entry *state.Entry) error {
		if stored = string(entry.Body); stored == value || entry.Version != 0 && !replace {
			return nil
		}
		stored, entry.Body, entry.Time = value, []byte(value), n.host.Now()
		return n.host.CommitEntries(state.EntryWrite{Entry: *entry})
	})
	return stored, err
}
