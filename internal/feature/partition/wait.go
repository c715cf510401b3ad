package partition

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// waitRow is an AWAIT_WORKFLOW attempt that waits. Its Subject is the id of the current row that it waits on.
type waitRow struct {
	entries.Row
	state.Await
	Task   state.TaskAddress `json:"task"`
	Resets int               `json:"resets,omitzero"`
}

func (w *waitRow) write(due int64) state.EntryWrite {
	write := state.EntryWrite{Entry: w.Entry, Labels: state.Labels{Subject: w.Ref().ID}, Owners: []state.Key{w.Task.Run}}
	write.Body, write.Due = entries.Encode(w), due
	return write
}

func (s *Service) newWait(t *state.Task, entry state.Entry) state.EntryWrite {
	w := &waitRow{Await: *t.Await, Task: t.Address(), Resets: t.Resets}
	w.Partition, w.Entry = w.SeenFrom(s.host.Namespace()), entry
	return w.write(entry.Due)
}

// serveWaits serves those that a row's state may be of use to.
func (s *Service) serveWaits(ctx context.Context, c *currentRow) error {
	if c.HasRun() && !c.Consumable() {
		return nil
	}
	waits, err := all(ctx, s.waits, state.Labels{Subject: c.Entry.ID})
	if err != nil {
		return err
	}
	return s.host.Each(len(waits), func(i int) error { return s.serve(ctx, waits[i].Entry.EntryRef) })
}

// serve ends a wait if it can, starts its run if that is asked for, and otherwise leaves it to the partition's next change.
func (s *Service) serve(ctx context.Context, ref state.EntryRef) error {
	return s.waits.DeleteIfDamaged(s.waits.Edit(ctx, ref, func(w *waitRow) error {
		if !w.Stored() {
			return nil
		}
		owner, c, err := s.upstreamOf(ctx, w.Partition)
		switch {
		case err != nil:
		case c.Consumable():
			if err = s.consume(ctx, w, owner, c); !errors.Is(err, errChanged) {
				return err
			}
			err = nil
		case w.StartIfMissing && !c.HasRun() && c.Redo == "":
			err = s.startMissing(ctx, w, owner)
		}
		switch {
		case errors.Is(err, fault.ErrTooMany):
			return s.host.CommitEntries(w.write(s.host.Now() + retryMillis))
		case fault.IsRefusal(err):
			return s.end(ctx, w, decider.EndAwait{Refusal: fmt.Sprintf("Cannot await the partition %s of workflow %s: %v", w.Name, w.Workflow, err)})
		case err != nil:
			return err
		case w.Namespace != "": // a namespace that is deleted tells nobody
			return s.host.CommitEntries(w.write(s.host.Now() + time.Hour.Milliseconds()))
		case w.Entry.Due == 0:
			return nil
		}
		return s.host.CommitEntries(w.write(0))
	}))
}

// end applies a command to a wait's attempt, with some entries. The step that ends the attempt deletes the wait.
func (s *Service) end(ctx context.Context, w *waitRow, command decider.EndAwait, writes ...state.EntryWrite) error {
	command.N, command.Resets = w.Task.N, w.Resets
	err := s.host.ApplyWithEntries(ctx, "", w.Task.Run, command, func() []state.EntryWrite { return writes })
	if errors.Is(err, fault.ErrNotFound) || errors.Is(err, fault.ErrConflict) {
		return s.host.CommitEntries(w.Deletion())
	}
	return err
}

// startMissing starts the run that a wait lacks. The partition's row guards that, so that only one of many waits does.
func (s *Service) startMissing(ctx context.Context, w *waitRow, owner *Service) error {
	waiter, err := s.host.Store.Run(ctx, w.Task.Run)
	if err != nil || waiter.Status.Terminal() {
		return err
	}
	c, err := owner.currents.Load(ctx, w.SeenFrom(w.Namespace).Ref())
	if err != nil || c.HasRun() || c.Redo != "" {
		return err
	}
	if limit := s.host.Limits.WorkflowDepth; waiter.Depth >= limit {
		return fault.Invalid("it has no run, and runs have started each other to the greatest depth of %d (--max-workflow-depth)", limit)
	}
	request := &model.StartWorkflowRequest{Name: w.Workflow, Partition: w.Name}
	if owner != s {
		request.Labels = map[string]string{"caller": s.host.Namespace()}
	}
	_, _, err = owner.host.StartWithEntries(ctx, request, state.Origin{EventDepth: waiter.Origin.EventDepth},
		func(string) []state.EntryWrite { return []state.EntryWrite{c.write(0)} }, decider.Descend{Depth: waiter.Depth + 1})
	return err
}
