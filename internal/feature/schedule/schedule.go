// Package schedule starts workflows at the slots of cron expressions.
//
// A schedule is an entry that falls due at its next slot. Whatever is done for it (a start, a skip, a wait in
// its queue, a termination) commits together with that entry, at the version that was read. So of two nodes
// that act on one slot only one succeeds, and a crash leaves a slot either done and recorded, or still due.
package schedule

import (
	"context"
	"errors"
	"sync"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// The kinds of entry. Their names, and the JSON of their bodies, are a storage format.
const (
	schedules  state.EntryKind = "schedule"
	executions state.EntryKind = "schedule-execution"
	openings   state.EntryKind = "schedule-opening"
	endings    state.EntryKind = "schedule-ending"
	switches   state.EntryKind = "scheduler"
)

const (
	// keepDays is how long an execution is kept from when it happened, and a deleted schedule's row.
	keepDays   = 90
	keepMillis = keepDays * 24 * 3600 * 1000
)

// Scheduler is one node's part in running schedules.
type Scheduler struct {
	host    *feature.Host
	table   entries.Table[scheduleRow]
	history history
	open    openRuns
	// locks only spare this node's callers from racing each other: the entries' versions keep them correct.
	locks feature.Locks

	// home is the default namespace's Scheduler. Its scheduling has a key for each one on this node that has live schedules.
	home       *Scheduler
	scheduling sync.Map
}

// New returns a Scheduler, which has joined the hooks of its host.
func New(host *feature.Host) *Scheduler {
	s := &Scheduler{
		host: host, table: feature.NewTable[scheduleRow](host, schedules),
		history: history{host, feature.NewTable[execution](host, executions)}, open: openRuns{host, feature.NewTable[runRow](host, openings)},
	}
	s.home = s
	const what = "the scheduler"
	host.OnDue(schedules, host.InBackground(what, s.advance))
	host.OnDue(switches, host.InBackground(what, s.finishResuming))
	feature.OnDueRow(host, s.history.table, what, feature.DeleteDamaged, s.history.expire)
	feature.OnDueRow(host, feature.NewTable[runRow](host, endings), what, feature.DeleteDamaged, s.runEnded)
	host.Hooks.Observers.Add(s.open.observe)
	host.Concerns.Add(s.concerns)
	host.Sinks.Add(s.sinks)
	return s
}

// errAgain asks for another call, with the schedule as it is by then.
var errAgain = errors.New("there is more to do")

// edit calls change with a schedule's row, and again whenever it has lost a race or returned errAgain.
func (s *Scheduler) edit(ctx context.Context, ref state.EntryRef, change func(*scheduleRow) error) error {
	once := func() error {
		unlock, _ := s.locks.Lock(ctx, s.host, ref.ID)
		defer unlock()
		return s.table.Edit(ctx, ref, change)
	}
	for ctx.Err() == nil {
		if err := once(); !errors.Is(err, errAgain) {
			return err
		}
	}
	return ctx.Err()
}

// concerns lists a pause of the scheduler, and the schedules with failed slots that no backfill has mended.
func (s *Scheduler) concerns(ctx context.Context, dismissed feature.Dismissals) ([]model.Concern, error) {
	all, err := s.Find(ctx, Filter{})
	if err != nil {
		return nil, err
	}
	names := slice.Map(all, func(schedule *model.Schedule) string { return schedule.Name })
	concerns, err := feature.FailureConcerns(ctx, s.host, s.history.table, string(model.ExecutionFailed), model.ConcernScheduleFailed,
		names, dismissed, func(x *execution) string { return x.Reason })
	if err != nil {
		return nil, err
	}
	status, err := s.Status(ctx)
	if status.Paused {
		concerns = append(concerns, model.Concern{ConcernKey: model.ConcernKey{Kind: model.ConcernSchedulerPaused}, Time: status.PauseTime})
	}
	return concerns, err
}
