package schedule

import (
	"context"
	"errors"
	"strconv"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
)

// runNote is the body of an opening or an ending. Every open run of a schedule has an opening, which commits with
// its start or reopening. An opening may outlast its run for a while, so the run itself has the last word.
type runNote struct {
	Schedule string    `json:"schedule"`
	ID       string    `json:"id"`
	Key      state.Key `json:"key"`
}

func (s *Scheduler) observe(_ graph.Source, h decider.Transition) []state.EntryWrite {
	run := h.Run
	if run.Origin.Schedule == "" {
		return nil
	}
	write := state.EntryWrite{Entry: state.Entry{Time: s.now()}}
	switch h.Kind {
	case decider.Started, decider.Retried, decider.Restarted, decider.Reran:
		write.Kind, write.Labels = openings, state.Labels{Run: run.Key, Topic: run.Origin.Schedule}
	case decider.Ended:
		write.Kind, write.Due = endings, write.Time
	default:
		return nil
	}
	write.ID = state.EntryID(run.ID, strconv.FormatInt(run.Revision, 10), strconv.Itoa(h.Index))
	write.Body = entries.Encode(runNote{Schedule: run.Origin.Schedule, ID: run.ID, Key: run.Key})
	return []state.EntryWrite{write}
}

// openRun returns the id of one of a schedule's open runs, or "".
func (s *Scheduler) openRun(ctx context.Context, name string) (string, error) {
	return s.firstOpen(ctx, state.Labels{Topic: name})
}

// firstOpen goes through the openings with the labels until one's run is open, and deletes those before it.
// That is safe against a retry, which writes an opening of its own.
func (s *Scheduler) firstOpen(ctx context.Context, labels state.Labels) (string, error) {
	for {
		page, err := s.host.Store.FindEntries(ctx, store.EntryFilter{Kind: openings, Labels: labels, Size: 1})
		if err != nil || len(page.Hits) == 0 {
			return "", err
		}
		var note runNote
		if entries.Sound(s.host.Logger, entries.Decode(page.Hits[0], &note)) {
			if open, err := s.isOpen(ctx, note.ID); open || err != nil {
				return note.ID, err
			}
		}
		if err := s.record(state.EntryWrite{Entry: *page.Hits[0], Delete: true}); err != nil && !errors.Is(err, store.ErrEntry) {
			return "", err
		}
	}
}

func (s *Scheduler) isOpen(ctx context.Context, id string) (bool, error) {
	run, err := s.host.Header(ctx, id)
	if errors.Is(err, fault.ErrNotFound) {
		return false, nil
	}
	return err == nil && !run.Status.Terminal(), err
}

// noteEnding drops an ended run's openings, and wakes its schedule's queue.
func (s *Scheduler) noteEnding(ctx context.Context, ref state.EntryRef) error {
	entry, err := s.host.Store.Entry(ctx, ref)
	if err != nil || entry.Version == 0 {
		return err
	}
	var note runNote
	if err := entries.Decode(entry, &note); err != nil {
		return entries.DeleteIfDamaged(err, s.host.CommitEntries) // a waiting queue looks again by itself
	}
	if _, err := s.firstOpen(ctx, state.Labels{Run: note.Key}); err != nil {
		return err
	}
	err = s.withSchedule(ctx, refOf(note.Schedule), func(k *kept) error {
		if k.Queued == 0 {
			return nil
		}
		k.Look = s.now()
		return s.record(k.write())
	})
	if err != nil {
		return err
	}
	return s.record(state.EntryWrite{Entry: *entry, Delete: true})
}
