package schedule

import (
	"context"
	"strconv"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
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
	entries.Row

	model.ScheduleExecution
	Cron string `json:"cron"`
}

// history is the executions of all schedules.
type history struct {
	host  *feature.Host
	table entries.Table[execution]
}

// executionOf returns what is stored about a slot, or else a new execution of it.
func (h history) executionOf(ctx context.Context, name string, at slot) (*execution, error) {
	x, err := h.table.Load(ctx, h.table.Ref(name, strconv.FormatInt(at.time, 10), strconv.Itoa(at.ordinal)))
	if err == nil && !x.Stored() {
		x.ExecutionID, x.ScheduleName, x.ScheduledTime, x.Cron, x.ZoneID = x.Entry.ID, name, at.time, at.cron.CronExpression, at.cron.ZoneID
	}
	return x, err
}

// write labels a queued execution with its schedule as Subject, and makes any other fall due when it expires.
func (x *execution) write() state.EntryWrite {
	write := state.EntryWrite{Entry: x.Entry, Labels: state.Labels{Topic: x.ScheduleName, Status: string(x.State)}}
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

func (h history) expire(_ context.Context, x *execution) error {
	if x.State == model.ExecutionQueued || h.host.Now() < x.ExecutionTime+keepMillis {
		return nil // a backfill has taken it up again
	}
	return h.table.Commit(x.Deletion())
}
