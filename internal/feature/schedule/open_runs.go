package schedule

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store/entries"
)

// openRuns knows which runs of each schedule are open. Each of those has a row, which commits with its start or reopening.
// A row may outlast its run for a while, so the run itself has the last word.
type openRuns struct {
	host  *feature.Host
	table entries.Table[runRow]
}

// runRow says that a run has opened or, by its kind, that it has ended.
type runRow struct {
	entries.Row
	Schedule string    `json:"schedule"`
	ID       string    `json:"id"`
	Key      state.Key `json:"key"`
}

func (o openRuns) observe(_ graph.Source, h decider.Transition) []state.EntryWrite {
	run := h.Run
	if run.Origin.Schedule == "" {
		return nil
	}
	write := state.EntryWrite{Entry: state.Entry{Time: o.host.Now()}}
	switch h.Kind {
	case decider.Started, decider.Retried, decider.Restarted, decider.Reran:
		write.Kind, write.Labels = openings, state.Labels{Run: run.Key, Topic: run.Origin.Schedule}
	case decider.Ended:
		write.Kind, write.Due = endings, write.Time
	default:
		return nil
	}
	write.ID = feature.TransitionID(h)
	write.Body = entries.Encode(runRow{Schedule: run.Origin.Schedule, ID: run.ID, Key: run.Key})
	return []state.EntryWrite{write}
}

// first returns the id of an open run whose row has the labels, or "". It deletes the rows of ended runs on its way.
// That is safe against a retry, which writes a row of its own.
func (o openRuns) first(ctx context.Context, labels state.Labels) (string, error) {
	for {
		run, err := o.table.Oldest(ctx, labels)
		if run == nil {
			return "", err
		}
		if open, err := o.isOpen(ctx, run.ID); open || err != nil {
			return run.ID, err
		}
		if err := entries.IgnoreRace(o.table.Commit(run.Deletion())); err != nil {
			return "", err
		}
	}
}

func (o openRuns) isOpen(ctx context.Context, id string) (bool, error) {
	run, err := o.host.Header(ctx, id)
	if errors.Is(err, fault.ErrNotFound) {
		return false, nil
	}
	return err == nil && !run.Status.Terminal(), err
}

// runEnded drops the rows of an ended run, and wakes its schedule's queue.
func (s *Scheduler) runEnded(ctx context.Context, run *runRow) error {
	if _, err := s.open.first(ctx, state.Labels{Run: run.Key}); err != nil {
		return err
	}
	err := s.edit(ctx, s.table.Ref(run.Schedule), func(row *scheduleRow) error {
		if row.Queued == 0 {
			return nil
		}
		row.CheckAt = s.host.Now()
		return s.host.CommitEntries(row.write())
	})
	if err != nil {
		return err
	}
	return s.host.CommitEntries(run.Deletion())
}
