// Package entries gives typed access to entries: the versioned rows in which features keep their state.
package entries

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
)

// Row is embedded in a table's type to keep the entry as it was read, whose version guards the next write.
type Row struct {
	Entry state.Entry `json:"-"`
}

func (r *Row) bind(entry *state.Entry) { r.Entry = *entry }

// Stored is false for a row that was loaded but does not exist.
func (r *Row) Stored() bool { return r.Entry.Version != 0 }

// Deletion returns the write that deletes the row.
func (r *Row) Deletion() state.EntryWrite { return state.EntryWrite{Entry: r.Entry, Delete: true} }

// Guard returns the write that changes nothing, but refuses its Change unless the row is as it was read.
func (r *Row) Guard() state.EntryWrite {
	return state.EntryWrite{Entry: state.Entry{EntryRef: r.Entry.EntryRef, Version: r.Entry.Version}, Guard: true}
}

// Encode returns the body of an entry. Its payloads must have been decoded from JSON, so that nothing can fail.
func Encode(body any) []byte {
	data, err := wire.Encode(body)
	if err != nil {
		panic(err)
	}
	return data
}

// Table is the entries of one kind. Each body is the JSON of a T, unless T has a method DecodeEntry(*state.Entry).
type Table[T any] struct {
	Kind   state.EntryKind
	Store  store.Entries
	Commit func(...state.EntryWrite) error
	Logger *slog.Logger
}

// Ref returns the reference of the row that the texts name.
func (t Table[T]) Ref(name ...string) state.EntryRef {
	return state.EntryRef{Kind: t.Kind, ID: state.EntryID(name...)}
}

// Decode returns an entry's row, which is empty if it is not stored. It fails only with a *DamagedError.
func (Table[T]) Decode(entry *state.Entry) (*T, error) {
	row := new(T)
	switch own := any(row).(type) {
	case interface{ DecodeEntry(*state.Entry) }:
		own.DecodeEntry(entry)
		return row, nil
	case interface{ bind(*state.Entry) }:
		own.bind(entry)
	}
	if entry.Version != 0 {
		if err := wire.DecodeStored(entry.Body, row); err != nil {
			return nil, &DamagedError{*entry, err}
		}
	}
	return row, nil
}

// Load reads and decodes one row.
func (t Table[T]) Load(ctx context.Context, ref state.EntryRef) (*T, error) {
	entry, err := t.Store.Entry(ctx, ref)
	if err != nil {
		return nil, err
	}
	return t.Decode(entry)
}

// Edit is a compare-and-swap: it has change commit what it makes of an entry, and begins again if another write came first.
func Edit(ctx context.Context, from store.Entries, ref state.EntryRef, change func(*state.Entry) error) error {
	for {
		entry, err := from.Entry(ctx, ref)
		if err == nil {
			err = change(entry)
		}
		if !errors.Is(err, store.ErrEntry) {
			return err
		}
	}
}

// Edit is the function Edit for a decoded row.
func (t Table[T]) Edit(ctx context.Context, ref state.EntryRef, change func(*T) error) error {
	return Edit(ctx, t.Store, ref, func(entry *state.Entry) error {
		row, err := t.Decode(entry)
		if err != nil {
			return err
		}
		return change(row)
	})
}

// Find returns a page of rows, without the damaged ones.
func (t Table[T]) Find(ctx context.Context, filter store.EntryFilter) (store.Page[T], error) {
	filter.Kind = t.Kind
	page, err := t.Store.FindEntries(ctx, filter)
	rows := store.Page[T]{Total: page.Total}
	for _, entry := range page.Hits {
		if row := t.sound(entry); row != nil {
			rows.Hits = append(rows.Hits, row)
		}
	}
	return rows, err
}

// Oldest returns the first row with the labels, or nil. It deletes damaged ones, which would hold up a queue of rows.
func (t Table[T]) Oldest(ctx context.Context, labels state.Labels) (*T, error) {
	for {
		page, err := t.Store.FindEntries(ctx, store.EntryFilter{Kind: t.Kind, Labels: labels, Size: 1})
		if err != nil || len(page.Hits) == 0 {
			return nil, err
		}
		if row := t.sound(page.Hits[0]); row != nil {
			return row, nil
		}
		if err := IgnoreRace(t.Commit(state.EntryWrite{Entry: *page.Hits[0], Delete: true})); err != nil {
			return nil, err
		}
	}
}

// IgnoreRace forgives a commit that failed only because another write came first.
func IgnoreRace(err error) error {
	if errors.Is(err, store.ErrEntry) {
		return nil
	}
	return err
}

// DamagedError is the failure to decode an entry.
type DamagedError struct {
	Entry state.Entry
	cause error
}

func (e *DamagedError) Error() string {
	return fmt.Sprintf("the %s %s is %v, and can only be deleted: %v", e.Entry.Kind, e.Entry.ID, state.ErrDamaged, e.cause)
}

// Unwrap makes it a conflict, which a client does not try again.
func (*DamagedError) Unwrap() error { return fault.ErrConflict }

// DeleteIfDamaged deletes the entry that err says is damaged. It returns any other err.
func (t Table[T]) DeleteIfDamaged(err error) error {
	if damaged, is := errors.AsType[*DamagedError](err); is {
		return t.Commit(state.EntryWrite{Entry: damaged.Entry, Delete: true})
	}
	return err
}

// sound returns an entry's row, or logs why it is damaged and returns nil.
func (t Table[T]) sound(entry *state.Entry) *T {
	row, err := t.Decode(entry)
	if err != nil {
		t.Logger.Error("a damaged entry is passed over", "error", err)
	}
	return row
}
