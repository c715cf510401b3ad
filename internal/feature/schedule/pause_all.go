package schedule

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// pauseRef is the entry that stops every cron while its body is pausedBody. It is due while the schedules are being woken.
var pauseRef = state.EntryRef{Kind: switches, ID: "halt"}

const pausedBody = "halted"

// pauseState also returns when the scheduler was last paused or resumed, or 0.
func (s *Scheduler) pauseState(ctx context.Context) (paused bool, since int64, err error) {
	entry, err := s.host.Store.Entry(ctx, pauseRef)
	if err != nil {
		return false, 0, err
	}
	return string(entry.Body) == pausedBody, entry.Time, nil
}

// SetPausedAll pauses or resumes the crons of all schedules, on every node.
func (s *Scheduler) SetPausedAll(ctx context.Context, paused bool) error {
	return entries.Edit(ctx, s.host.Store, pauseRef, func(entry *state.Entry) error {
		if paused == (string(entry.Body) == pausedBody) {
			return nil
		}
		entry.Body, entry.Due, entry.Time = nil, s.host.Now(), s.host.Now()
		if paused {
			entry.Body, entry.Due = []byte(pausedBody), 0
		}
		return s.host.CommitEntries(state.EntryWrite{Entry: *entry})
	})
}

// Status says whether the scheduler is paused.
func (s *Scheduler) Status(ctx context.Context) (model.SchedulerStatus, error) {
	paused, since, err := s.pauseState(ctx)
	if !paused {
		return model.SchedulerStatus{}, err
	}
	return model.SchedulerStatus{Paused: true, PauseTime: since}, nil
}

func (s *Scheduler) finishResuming(ctx context.Context, ref state.EntryRef) error {
	entry, err := s.host.Store.Entry(ctx, ref)
	if err != nil || entry.Due == 0 {
		return err
	}
	if _, err := s.Rearm(ctx); err != nil {
		return err
	}
	entry.Due = 0
	return s.host.CommitEntries(state.EntryWrite{Entry: *entry})
}

// Rearm sets every schedule's timer again, and returns their names. It writes even the schedules whose timers are set,
// which defeats a node that saw the pause and is about to put one to sleep.
func (s *Scheduler) Rearm(ctx context.Context) (names []string, err error) {
	all, err := s.Find(ctx, Filter{})
	if err != nil {
		return nil, err
	}
	for _, schedule := range all {
		err := s.edit(ctx, s.table.Ref(schedule.Name), func(row *scheduleRow) error {
			if !row.exists() {
				return nil
			}
			return s.host.CommitEntries(row.write())
		})
		if err != nil {
			return nil, err
		}
		names = append(names, schedule.Name)
	}
	return names, nil
}
