package feature

import (
	"context"
	"errors"
	"strconv"
	"sync"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
)

// NewTable returns a feature's table of one kind of entry.
func NewTable[T any](h *Host, kind state.EntryKind) entries.Table[T] {
	return entries.Table[T]{Kind: kind, Store: h.Store, Commit: h.CommitEntries, Logger: h.Logger}
}

// ETagOf returns the function that a route reads a named row's ETag with.
func ETagOf[T any](table entries.Table[T], tag func(*T) string) func(ctx context.Context, name string) (string, error) {
	return func(ctx context.Context, name string) (string, error) {
		row, err := table.Load(ctx, table.Ref(name))
		if err != nil {
			return "", err
		}
		return tag(row), nil
	}
}

// TransitionID returns an entry id that tells a transition, and any purpose for it, from every other.
func TransitionID(t decider.Transition, purpose ...string) string {
	return state.EntryID(append([]string{t.Run.ID, strconv.FormatInt(t.Run.Revision, 10), strconv.Itoa(t.Index)}, purpose...)...)
}

// NoticePrefix begins the id of each callback, alert and message to a listener.
const NoticePrefix = "msg_"

// Damage says what becomes of a damaged row that falls due.
type Damage bool

// A row that a user saved is kept, for that user to delete.
const (
	KeepDamaged   Damage = false
	DeleteDamaged Damage = true
)

// OnDueRow has handle called in the background with each of a table's rows that falls due, until it rewrites the row.
func OnDueRow[T any](h *Host, table entries.Table[T], what string, onDamage Damage, handle func(context.Context, *T) error) {
	h.OnDue(table.Kind, h.InBackground(what, func(ctx context.Context, ref state.EntryRef) error {
		entry, err := h.Store.Entry(ctx, ref)
		if err != nil || entry.Version == 0 {
			return err
		}
		row, err := table.Decode(entry)
		switch {
		case err == nil:
			return handle(ctx, row)
		case onDamage == DeleteDamaged:
			return table.DeleteIfDamaged(err)
		}
		return err
	}))
}

// OnDue has hook called for each entry of a kind that falls due. It must not block: see InBackground.
func (h *Host) OnDue(kind state.EntryKind, hook func(ref state.EntryRef)) {
	h.Hooks.Due.Add(func(ref state.EntryRef) {
		if ref.Kind == kind {
			hook(ref)
		}
	})
}

// InBackground returns a hook for OnDue that handles each entry in the background, and never twice at once.
// If handle fails, the entry falls due again; what names the work in the log.
func (h *Host) InBackground(what string, handle func(ctx context.Context, ref state.EntryRef) error) func(state.EntryRef) {
	active := &activeEntries{again: map[state.EntryRef]bool{}}
	return func(ref state.EntryRef) {
		if !active.begin(ref) {
			return
		}
		h.Background(func(intake, _ context.Context) {
			for again := true; again; again = active.end(ref) {
				err := handle(intake, ref)
				stopping := intake.Err() != nil || errors.Is(err, engine.ErrStopped) // another namespace of the node may stop first
				if err != nil && !stopping && !errors.Is(err, store.ErrEntry) {
					h.Logger.Warn(what+" will try again", "entry", ref.Kind, "id", ref.ID, "error", err)
				}
			}
		})
	}
}

// activeEntries holds those that are being handled: true for one that has fallen due again meanwhile.
type activeEntries struct {
	mu    sync.Mutex
	again map[state.EntryRef]bool
}

// begin reports false for an entry that is active already, and has it handled once more: it may have been rewritten since.
func (a *activeEntries) begin(ref state.EntryRef) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	_, active := a.again[ref]
	a.again[ref] = active
	return !active
}

func (a *activeEntries) end(ref state.EntryRef) (again bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if again = a.again[ref]; again {
		a.again[ref] = false
	} else {
		delete(a.again, ref)
	}
	return again
}
