// Package schedule starts workflows at the slots of cron expressions.
//
// A schedule is an entry that falls due at its next slot. Whatever is done for it (a start, a skip, a place in
// its queue, a termination) commits together with that entry, at the version that was read. So of two nodes
// that act on one slot only one succeeds, and a crash leaves a slot either done and recorded, or still due.
package schedule

import (
	"context"
	"errors"
	"hash/crc32"
	"sync"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store"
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
	// keepDays is how long an execution is kept from when it happened, and a deleted schedule's trace.
	keepDays   = 90
	keepMillis = keepDays * 24 * 3600 * 1000
)

// Scheduler implements service.Schedules.
type Scheduler struct {
	host *feature.Host
	// turns only spare this node's callers from racing each other: the entries' versions keep them correct.
	turns [256]sync.Mutex
}

// New returns a Scheduler, which has joined the hooks of its host.
func New(host *feature.Host) *Scheduler {
	s := &Scheduler{host: host}
	s.onDue(schedules, s.advance)
	s.onDue(executions, s.expire)
	s.onDue(endings, s.noteEnding)
	s.onDue(switches, s.finishResuming)
	host.Hooks.Observers.Add(s.observe)
	host.Concerns.Add(s.concerns)
	return s
}

func (s *Scheduler) onDue(kind state.EntryKind, handle func(ctx context.Context, ref state.EntryRef) error) {
	s.host.OnDue(kind, s.host.InBackground("the scheduler", handle))
}

func (s *Scheduler) now() int64 { return s.host.Now() }

// errAgain asks for another turn, on the schedule as it is by then.
var errAgain = errors.New("there is more to do")

// withSchedule calls act with a schedule's entry, and again whenever it has lost a race or returned errAgain.
func (s *Scheduler) withSchedule(ctx context.Context, ref state.EntryRef, act func(*kept) error) error {
	for ctx.Err() == nil {
		if err := s.takeTurn(ctx, ref, act); !errors.Is(err, store.ErrEntry) && !errors.Is(err, errAgain) {
			return err
		}
	}
	return ctx.Err()
}

func (s *Scheduler) takeTurn(ctx context.Context, ref state.EntryRef, act func(*kept) error) error {
	turn := &s.turns[crc32.ChecksumIEEE([]byte(ref.ID))%uint32(len(s.turns))]
	turn.Lock()
	defer turn.Unlock()
	k, err := s.load(ctx, ref)
	if err != nil {
		return err
	}
	return act(k)
}

func (s *Scheduler) record(writes ...state.EntryWrite) error { return s.host.CommitEntries(writes...) }
