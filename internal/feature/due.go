package feature

import (
	"context"
	"errors"
	"sync"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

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
				if err := handle(intake, ref); err != nil && intake.Err() == nil && !errors.Is(err, store.ErrEntry) {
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
