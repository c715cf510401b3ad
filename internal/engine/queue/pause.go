package queue

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
)

// SetQueuePaused stops or resumes the handing out of a type's tasks, in every domain.
// Claims read the pause in their own transaction, so no node needs telling.
func (qs *Queues) SetQueuePaused(ctx context.Context, taskType string, paused bool) error {
	if err := validate.Storable("the task type", taskType); err != nil {
		return err
	}
	return entries.Edit(ctx, qs.store, state.PauseOf(taskType), func(entry *state.Entry) error {
		if paused == (len(entry.Body) > 0) {
			return nil
		}
		write := state.EntryWrite{Entry: state.Entry{EntryRef: entry.EntryRef, Version: entry.Version, Time: qs.clock.Now()}}
		if paused {
			write.Body, write.Labels.Status = []byte(taskType), state.Paused
		}
		err := qs.host.CommitEntry(write)
		if !paused && !errors.Is(err, store.ErrEntry) { // waiting polls were told that a limit holds their work back
			qs.announceRoom()
		}
		return err
	})
}

// PausedQueues lists the paused task types.
func (qs *Queues) PausedQueues(ctx context.Context) (types []string, err error) {
	page, err := qs.store.FindEntries(ctx, store.EntryFilter{Kind: state.QueuePauses, Labels: state.Labels{Status: state.Paused}, Size: math.MaxInt32})
	types = slice.Map(page.Hits, func(entry *state.Entry) string { return string(entry.Body) })
	slices.Sort(types)
	return types, err
}
