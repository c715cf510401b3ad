package schedule

import (
	"cmp"
	"context"
	"strconv"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// slot is one occasion to start a run.
type slot struct {
	time int64
	// ordinal tells apart the slots that several crons of a schedule have at one time.
	// Unlike a cron's text or position, it is the same after an edit that leaves those slots alone.
	ordinal int
	cron    model.CronSchedule
}

// execution is the entry of a slot. Its id follows from the slot, so a slot has only one.
type execution struct {
	entry state.Entry

	model.ScheduleExecution
	Cron string `json:"cron"`
}

// executionOf returns what is stored about a slot, or else a new execution of it.
func (s *Scheduler) executionOf(ctx context.Context, name string, at slot) (*execution, error) {
	id := state.EntryID(name, strconv.FormatInt(at.time, 10), strconv.Itoa(at.ordinal))
	entry, err := s.host.Store.Entry(ctx, state.EntryRef{Kind: executions, ID: id})
	if err != nil {
		return nil, err
	}
	if entry.Version != 0 {
		return executionIn(entry)
	}
	return &execution{entry: *entry, Cron: at.cron.CronExpression, ScheduleExecution: model.ScheduleExecution{
		ExecutionID: id, ScheduleName: name, ScheduledTime: at.time, ZoneID: at.cron.ZoneID,
	}}, nil
}

func executionIn(entry *state.Entry) (*execution, error) {
	x := &execution{entry: *entry}
	return x, entries.Decode(entry, x)
}

func (x *execution) stored() bool { return x.entry.Version != 0 }

// write labels a queued execution with its schedule as Subject, and makes any other fall due when it expires.
func (x *execution) write() state.EntryWrite {
	write := state.EntryWrite{Entry: x.entry, Labels: state.Labels{Topic: x.ScheduleName, Status: string(x.State)}}
	write.Body, write.Time, write.Due = entries.Encode(x), x.ScheduledTime, x.ExecutionTime+keepMillis
	if x.State == model.ExecutionQueued {
		write.Labels.Subject, write.Due = x.ScheduleName, 0
	}
	// What is left keeps the slot from firing again.
	if run, spelled := state.KeyIn(x.WorkflowID); spelled {
		bare := *x
		bare.StartWorkflowRequest = nil
		write.Owners, write.Remains = []state.Key{run}, entries.Encode(&bare)
	}
	return write
}

// oldestQueued returns nil if none is queued.
func (s *Scheduler) oldestQueued(ctx context.Context, name string) (*execution, error) {
	page, err := s.host.Store.FindEntries(ctx, store.EntryFilter{Kind: executions, Labels: state.Labels{Subject: name}, Size: 1})
	if err != nil || len(page.Hits) == 0 {
		return nil, err
	}
	x, err := executionIn(page.Hits[0])
	if !entries.Sound(s.host.Logger, err) {
		return nil, cmp.Or(entries.DeleteIfDamaged(err, s.host.CommitEntries), errAgain)
	}
	return x, nil
}

func (s *Scheduler) expire(ctx context.Context, ref state.EntryRef) error {
	entry, err := s.host.Store.Entry(ctx, ref)
	if err != nil || entry.Version == 0 {
		return err
	}
	x, err := executionIn(entry)
	if err == nil && (x.State == model.ExecutionQueued || s.now() < x.ExecutionTime+keepMillis) {
		return nil // a backfill has taken it up again
	}
	return s.record(state.EntryWrite{Entry: *entry, Delete: true})
}
