package schedule

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/internal/store"
)

// haltRef is the entry that stops every cron while its body is haltedBody. It is due while the schedules are being woken.
var haltRef = state.EntryRef{Kind: switches, ID: "halt"}

const haltedBody = "halted"

// halted also returns when the latest halt ended, or 0.
func (s *Scheduler) halted(ctx context.Context) (halted bool, resumed int64, err error) {
	entry, err := s.host.Store.Entry(ctx, haltRef)
	if err != nil {
		return false, 0, err
	}
	return string(entry.Body) == haltedBody, entry.Time, nil
}

// Halt implements service.Schedules.
func (s *Scheduler) Halt(ctx context.Context, halted bool) error {
	for {
		entry, err := s.host.Store.Entry(ctx, haltRef)
		if err != nil || halted == (string(entry.Body) == haltedBody) {
			return err
		}
		entry.Body, entry.Due, entry.Time = nil, s.now(), s.now()
		if halted {
			entry.Body, entry.Due = []byte(haltedBody), 0
		}
		if err := s.record(state.EntryWrite{Entry: *entry}); !errors.Is(err, store.ErrEntry) {
			return err
		}
	}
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
	return s.record(state.EntryWrite{Entry: *entry})
}

// Rearm implements service.Schedules. It writes even the schedules whose timers are set,
// which defeats a node that saw the halt and is about to put one to sleep.
func (s *Scheduler) Rearm(ctx context.Context) (names []string, err error) {
	all, err := s.Find(ctx, service.ScheduleFilter{})
	if err != nil {
		return nil, err
	}
	for _, schedule := range all {
		err := s.withSchedule(ctx, refOf(schedule.Name), func(k *kept) error {
			if !k.exists() {
				return nil
			}
			return s.record(k.write())
		})
		if err != nil {
			return nil, err
		}
		names = append(names, schedule.Name)
	}
	return names, nil
}
