package engine

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// SetQueuePaused implements service.Queues. Claims read the pause in their own transaction, so no node needs telling.
func (e *Engine) SetQueuePaused(ctx context.Context, taskType string, paused bool) error {
	if err := checkNames("the task type", taskType); err != nil {
		return err
	}
	for {
		entry, err := e.Store.Entry(ctx, state.PauseOf(taskType))
		if err != nil || paused == (len(entry.Body) > 0) {
			return err
		}
		write := state.EntryWrite{Entry: state.Entry{EntryRef: entry.EntryRef, Version: entry.Version, Time: e.now()}}
		if paused {
			write.Body, write.Labels.Status = []byte(taskType), state.Paused
		}
		if err = e.CommitEntries(write); errors.Is(err, store.ErrEntry) {
			continue
		}
		if !paused { // parked polls were told that a limit holds their work back
			e.heard(limitsTopic)
			e.Store.Announce([]string{limitsTopic})
		}
		return err
	}
}

// PausedQueues implements service.Queues.
func (e *Engine) PausedQueues(ctx context.Context) (types []string, err error) {
	page, err := e.Store.FindEntries(ctx, store.EntryFilter{Kind: state.QueuePauses, Labels: state.Labels{Status: state.Paused}, Size: math.MaxInt32})
	for _, entry := range page.Hits {
		types = append(types, string(entry.Body))
	}
	slices.Sort(types)
	return types, err
}

func (w *world) PausedUntil(taskType string) (int64, error) {
	entry, err := w.e.Store.Entry(w.ctx, state.PauseOf(taskType))
	if err != nil {
		return 0, err
	}
	if len(entry.Body) > 0 {
		return math.MaxInt64, nil
	}
	return entry.Time, nil
}
