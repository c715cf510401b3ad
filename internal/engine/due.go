package engine

import (
	"context"
	"errors"
	"sync"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// inHand holds the due entries that a node is working on: true for one that has fallen due again meanwhile.
type inHand struct {
	mu    sync.Mutex
	again map[state.EntryRef]bool
}

// InBackground returns a hook for Hooks.Due that has each entry handled by one errand at a time.
// If handle fails, the entry falls due again; what names the work in the log.
func (e *Engine) InBackground(what string, handle func(ctx context.Context, ref state.EntryRef) error) func(state.EntryRef) {
	hand := &inHand{again: map[state.EntryRef]bool{}}
	return func(ref state.EntryRef) {
		if !hand.take(ref) {
			return
		}
		e.Errand(func(intake, _ context.Context) {
			for again := true; again; again = hand.putDown(ref) {
				if err := handle(intake, ref); err != nil && intake.Err() == nil && !errors.Is(err, store.ErrEntry) {
					e.Logger.Warn(what+" will try again", "entry", ref.Kind, "id", ref.ID, "error", err)
				}
			}
		})
	}
}

// take reports false for an entry that is in hand already, and has it handled once more: it may have been rewritten since.
func (h *inHand) take(ref state.EntryRef) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	_, taken := h.again[ref]
	h.again[ref] = taken
	return !taken
}

func (h *inHand) putDown(ref state.EntryRef) (again bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if again = h.again[ref]; again {
		h.again[ref] = false
	} else {
		delete(h.again, ref)
	}
	return again
}
