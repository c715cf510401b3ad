package partition

import (
	"context"
	"errors"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// afterRefusal spaces out the tries of a start whose definition has broken since its redo was accepted.
var afterRefusal = backoff.Policy{First: time.Second, Longest: time.Minute}

// replacement is one run of a redo.
type replacement struct {
	Replaces string                      `json:"replaces"`
	Request  *model.StartWorkflowRequest `json:"request"`
	Origin   state.Origin                `json:"origin,omitzero"`

	// old is the replaced run's header, on the node that was asked. started is the new run's id, once that is known.
	old     *state.Run
	started string
}

func (r *replacement) partition() state.Partition {
	return state.Partition{Workflow: r.Request.Name, Name: r.Request.Partition}
}

func (r *replacement) shown() model.RedoneRun {
	return model.RedoneRun{WorkflowName: r.Request.Name, Partition: r.Request.Partition, Replaces: r.Replaces, WorkflowID: r.started}
}

// finish takes up a redo, which another node may be at work on too.
func (s *Service) finish(ctx context.Context, ref state.EntryRef) error {
	return s.redos.DeleteIfDamaged(s.redos.Edit(ctx, ref, func(row *redoRow) error {
		if !row.Stored() {
			return nil
		}
		return s.replaceAll(ctx, row)
	}))
}

// replaceAll does what is left of a redo, and deletes its row. If a start finds no room or is refused, it has the row fall due later instead.
func (s *Service) replaceAll(ctx context.Context, row *redoRow) error {
	// All old runs end first, as any of them may hold the room that a new one needs.
	err := s.host.Each(len(row.Runs), func(i int) error { return s.terminateOld(ctx, row, row.Runs[i]) })
	rest := redoRow{Row: row.Row, Refusals: row.Refusals + 1}
	for i := 0; err == nil && i < len(row.Runs); i++ {
		var refused bool
		if refused, err = s.startNew(ctx, row, row.Runs[i]); refused {
			rest.Runs = append(rest.Runs, row.Runs[i])
		}
	}
	switch {
	case errors.Is(err, fault.ErrTooMany):
		return s.host.CommitEntries(row.write(s.host.Now() + retryMillis))
	case err != nil:
		return err
	case rest.Runs != nil:
		return s.host.CommitEntries(rest.write(s.host.Now() + afterRefusal.Delay(row.Refusals).Milliseconds()))
	}
	return s.host.CommitEntries(row.Deletion())
}

// terminateOld is guarded by the mark, so that a slow node does not end an old run that someone has restarted after the redo.
func (s *Service) terminateOld(ctx context.Context, row *redoRow, run *replacement) error {
	return s.currents.Edit(ctx, run.partition().Ref(), func(c *currentRow) error {
		if c.Redo != row.Entry.ID || c.ID == run.Replaces && (c.Status.Terminal() || !c.HasRun()) {
			return nil
		}
		terminate := decider.IfOpen{Command: decider.Terminate{Reason: "Replaced by a redo of its partition"}}
		// Not a Guard: the step writes this row too, and builds on this write.
		err := s.host.ApplyWithEntries(ctx, run.Replaces, 0, terminate, func() []state.EntryWrite { return []state.EntryWrite{c.rewrite(s.host.Now())} })
		if fault.IsRefusal(err) { // it has ended, or is gone
			return nil
		}
		return err
	})
}

// startNew reports whether the start is refused, and must be tried again.
func (s *Service) startNew(ctx context.Context, row *redoRow, run *replacement) (refused bool, err error) {
	err = s.currents.Edit(ctx, run.partition().Ref(), func(c *currentRow) error {
		refused = false
		if c.Redo != row.Entry.ID {
			if c.ID != run.Replaces {
				run.started = c.ID
			}
			return nil
		}
		earlier := c.Refusal
		c.Redo, c.Refusal = "", ""
		id, _, err := s.host.StartWithEntries(ctx, run.Request, run.Origin, func(string) []state.EntryWrite { return []state.EntryWrite{c.write(0)} })
		if err == nil {
			run.started = id
		}
		if !fault.IsRefusal(err) || errors.Is(err, fault.ErrTooMany) {
			return err
		}
		// Its definition has changed since the redo was accepted. The new runs downstream must still not consume the old one.
		if refused = c.ID == run.Replaces && c.HasRun(); refused {
			c.Redo, c.Refusal = row.Entry.ID, err.Error()
		}
		if refused && c.Refusal == earlier {
			return nil
		}
		s.host.Logger.Error("a redo cannot start a run", "workflow", run.Request.Name, "partition", run.Request.Partition, "error", err)
		return s.host.CommitEntries(c.write(s.host.Now()))
	})
	return refused, err
}
