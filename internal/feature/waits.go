package feature

import (
	"context"
	"strconv"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// TrackWaits keeps an entry of a kind for each attempt that waits, as part of the steps that begin and end the wait.
// waits must take nil. write fills in an entry that is due at once.
func (h *Host) TrackWaits(kind state.EntryKind, waits func(*state.Task) bool, write func(*state.Task, state.Entry) state.EntryWrite) {
	refOf := func(t *state.Task) state.EntryRef {
		return state.EntryRef{Kind: kind, ID: state.EntryID(t.ID(), strconv.Itoa(t.Resets))}
	}
	h.Hooks.Changing.Add(func(ctx context.Context, change *state.Change) error {
		for _, task := range change.Tasks {
			waited, waiting := waits(task.Before), waits(task.After)
			if waited && waiting && task.Before.Resets == task.After.Resets {
				continue
			}
			if waited {
				entry, err := h.Store.Entry(ctx, refOf(task.Before))
				if err != nil {
					return err
				}
				change.Entries = append(change.Entries, state.EntryWrite{Entry: *entry, Delete: true})
			}
			if waiting {
				now := h.Now()
				change.Entries = append(change.Entries, write(task.After, state.Entry{EntryRef: refOf(task.After), Time: now, Due: now}))
			}
		}
		return nil
	})
}
