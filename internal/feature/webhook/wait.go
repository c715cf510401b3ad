package webhook

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature/event"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
)

// waitRow is a WAIT_FOR_WEBHOOK attempt that waits. Its Subject is its key, and its Topic its shape.
type waitRow struct {
	entries.Row
	state.WebhookWait
	Workflow string            `json:"workflow"`
	RunID    string            `json:"runId"`
	Task     state.TaskAddress `json:"task"`
	Resets   int               `json:"resets,omitzero"`
}

func newWait(t *state.Task, entry state.Entry) state.EntryWrite {
	w := &waitRow{WebhookWait: *t.Webhook, Workflow: t.Workflow, RunID: t.RunID, Task: t.Address(), Resets: t.Resets}
	w.Entry = entry
	return w.write(entry.Due)
}

func (w *waitRow) write(due int64) state.EntryWrite {
	write := state.EntryWrite{Entry: w.Entry, Labels: state.Labels{Subject: w.Key, Topic: shapeID(w.Workflow, w.Paths)}, Owners: []state.Key{w.Task.Run}}
	write.Body, write.Due = entries.Encode(w), due
	return write
}

// receive keeps a delivery for a workflow, and serves the waits that it matches. The message comes again until that is done.
func (s *Service) receive(ctx context.Context, workflow string, line *event.Line) error {
	keys, err := s.keep(ctx, workflow, line)
	for i := 0; i < len(keys) && err == nil; i++ {
		// One page has them as of one instant. Several would skip rows while others are deleted.
		var page store.Page[state.Entry]
		page, err = s.host.Store.FindEntries(ctx, store.EntryFilter{Kind: s.waits.Kind, Labels: state.Labels{Subject: keys[i]}, Size: math.MaxInt32, Head: 1})
		if err == nil {
			err = s.host.Each(len(page.Hits), func(i int) error { return s.serve(ctx, page.Hits[i].EntryRef, line) })
		}
	}
	return err
}

// serve ends a wait if there is a delivery for it, and otherwise leaves it to the next.
// arriving, unless nil, is one that is being received: its first taker may be removed, and its line erased, before the last is served.
func (s *Service) serve(ctx context.Context, ref state.EntryRef, arriving *event.Line) error {
	return s.waits.DeleteIfDamaged(s.waits.Edit(ctx, ref, func(w *waitRow) error {
		if !w.Stored() {
			return nil
		}
		if err := s.cover(ctx, w.Workflow, w.Paths, w.From); fault.IsRefusal(err) {
			return s.end(ctx, w, decider.EndWebhookWait{Refusal: fmt.Sprintf("Cannot wait for a webhook: %v", err)}, nil)
		} else if err != nil {
			return err
		}
		taken, err := s.takeOldest(ctx, w, arriving)
		if err != nil || taken || w.Entry.Due == 0 {
			return err
		}
		return s.host.CommitEntries(w.write(0))
	}))
}

func (s *Service) takeOldest(ctx context.Context, w *waitRow, arriving *event.Line) (taken bool, err error) {
	found, err := s.oldest(ctx, w, arriving)
	if found != nil && found.Received < w.Since {
		// Only one of a run's waits gets an early delivery. Racing, a thousand would each try a thousand times.
		unlock, waited := s.locks.Lock(ctx, s.host, w.RunID+w.Key)
		defer unlock()
		if waited {
			found, err = s.oldest(ctx, w, arriving)
		}
	}
	if found == nil {
		return false, err
	}
	return true, s.end(ctx, w, found.EndWebhookWait, found.line.TakenBy(w.RunID))
}

// end applies a command to a wait's attempt, with some entries. The step that ends the attempt deletes the wait.
func (s *Service) end(ctx context.Context, w *waitRow, command decider.EndWebhookWait, writes []state.EntryWrite) error {
	command.N, command.Resets = w.Task.N, w.Resets
	switch err := s.host.ApplyWithEntries(ctx, "", w.Task.Run, command, func() []state.EntryWrite { return writes }); {
	case errors.Is(err, decider.ErrDeliveryTaken):
		return store.ErrEntry
	case errors.Is(err, fault.ErrNotFound), errors.Is(err, fault.ErrConflict):
		return s.host.CommitEntries(w.Deletion())
	default:
		return err
	}
}
