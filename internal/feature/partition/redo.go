package partition

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// One redo commits all of its requests in one transaction, so they are bounded.
const (
	maxRedoRuns  = 20_000
	maxRedoBytes = 64 << 20
)

// redoRow is a redo that has not started all of its runs. It holds their requests, since the old runs may be removed meanwhile.
type redoRow struct {
	entries.Row
	// Runs are in the order of their starts, upstream first. Under a rate limit, a run must not hold the slot of one that it awaits.
	Runs []*replacement `json:"runs"`
	// Refusals counts the times that a start was refused.
	Refusals int `json:"refusals,omitzero"`
}

func (r *redoRow) write(due int64) state.EntryWrite {
	write := state.EntryWrite{Entry: r.Entry}
	write.Body, write.Due = entries.Encode(r), due
	return write
}

// redo is a request on its way to a redoRow.
type redo struct {
	*Service
	request   *model.RedoRequest
	createdBy string
	row       redoRow
	// prepared holds the replacements that were found to be accepted, by the id of the old run. A conflict does not cost them.
	prepared map[string]*replacement
}

// Redo replaces a partition's current run, and if asked those downstream of it. They are listed upstream first.
func (s *Service) Redo(ctx context.Context, request *model.RedoRequest, createdBy string) ([]model.RedoneRun, error) {
	var violations fault.Violations
	violations.Need(request.WorkflowName != "", "workflowName", "is required")
	violations.Need(request.Partition != "", "partition", "is required")
	if violations != nil {
		return nil, violations
	}
	r := &redo{Service: s, request: request, createdBy: createdBy, prepared: map[string]*replacement{}}
	r.row.Entry.EntryRef = s.redos.Ref(strconv.FormatInt(s.host.Now(), 10), strconv.FormatUint(s.host.Uint64(), 10))
	if err := r.commit(ctx); err != nil {
		return nil, err
	}
	if request.DryRun {
		return slice.Map(r.row.Runs, (*replacement).shown), nil
	}
	// A run may have consumed an old one just before that was marked. None can from now on. One that would be refused stays, stale.
	for listed := 0; request.Downstream && listed < len(r.row.Runs); {
		listed = len(r.row.Runs)
		if err := r.commit(ctx); fault.IsRefusal(err) {
			break
		} else if err != nil {
			return nil, err
		}
	}
	err := s.replaceAll(ctx, &r.row)
	if errors.Is(err, store.ErrEntry) { // another node has deleted the row, or put it off
		err = nil
	}
	return slice.Map(r.row.Runs, (*replacement).shown), err
}

// commit adds to the row the runs that it lacks, and marks them. A dry run only adds them in memory.
func (r *redo) commit(ctx context.Context) error {
	for {
		if err := r.try(ctx); !errors.Is(err, store.ErrEntry) {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
}

func (r *redo) try(ctx context.Context) error {
	if begun, err := r.hasBegun(ctx); begun || err != nil {
		return err
	}
	found, err := r.find(ctx)
	if err != nil {
		return err
	}
	found = slices.DeleteFunc(found, func(c *currentRow) bool { return c.Redo == r.row.Entry.ID })
	if len(found) == 0 {
		return nil
	}
	if err := r.finishEarlier(ctx, found); err != nil {
		return err
	}
	added, err := r.prepare(ctx, found)
	if err != nil {
		return err
	}
	next, now := r.row, r.host.Now()
	next.Runs = slices.Concat(next.Runs, added)
	if !r.request.DryRun {
		writes := []state.EntryWrite{next.write(now + store.LeaseMillis)}
		for _, c := range found {
			c.Redo, c.Refusal = next.Entry.ID, ""
			writes = append(writes, c.rewrite(now))
		}
		if err := r.host.CommitEntries(writes...); err != nil {
			return err
		}
		next.Entry.Version++
	}
	r.row = next
	return nil
}

// hasBegun reports whether someone else has taken up the row. What has consumed a new run must not be redone.
func (r *redo) hasBegun(ctx context.Context) (bool, error) {
	if !r.row.Stored() {
		return false, nil
	}
	first, err := r.currents.Load(ctx, r.row.Runs[0].partition().Ref())
	if err != nil {
		return false, err
	}
	stored, err := r.host.Store.Entry(ctx, r.row.Entry.EntryRef)
	return err == nil && (first.Redo != stored.ID || stored.Version != r.row.Entry.Version), err
}

// find returns the named row and, if asked, the rows of the current runs that have consumed any run of a row among them.
// They are in the reverse of the order in which a walk downstream leaves them, which puts each before its consumers.
func (r *redo) find(ctx context.Context) (found []*currentRow, err error) {
	named := state.Partition{Workflow: r.request.WorkflowName, Name: r.request.Partition}
	root, err := r.currents.Load(ctx, named.Ref())
	switch {
	case err != nil:
		return nil, err
	case !root.HasRun():
		return nil, fault.NotFound("workflow %.200s has no run of the partition %.200s", named.Workflow, named.Name)
	case !r.request.Downstream:
		return []*currentRow{root}, nil
	}
	seen := map[string]bool{}
	var visit func(*currentRow) error
	visit = func(c *currentRow) error {
		if seen[c.Entry.ID] = true; len(seen) > maxRedoRuns {
			return fault.Invalid("more than %d runs are downstream: redo them in parts", maxRedoRuns)
		}
		consumptions, err := all(ctx, r.consumptions, state.Labels{Subject: c.Entry.ID})
		for _, row := range consumptions {
			if seen[row.ConsumerRow] {
				continue
			}
			consumer, err := r.consumerOf(ctx, row)
			if consumer != nil {
				err = visit(consumer)
			}
			if err != nil {
				return err
			}
		}
		found = append(found, c)
		return err
	}
	err = visit(root)
	slices.Reverse(found)
	return found, err
}

// finishEarlier finishes a redo that has marked one of the rows, and then returns store.ErrEntry, since those have changed.
func (r *redo) finishEarlier(ctx context.Context, found []*currentRow) error {
	for _, c := range found {
		if c.Redo == "" || c.Refusal != "" || r.request.DryRun { // one that was refused gives way
			continue
		}
		ref := state.EntryRef{Kind: r.redos.Kind, ID: c.Redo}
		if err := r.finish(ctx, ref); err != nil {
			return err
		}
		after, err := r.currents.Load(ctx, c.Entry.EntryRef)
		if err != nil {
			return err
		}
		if after.Redo != c.Redo || after.Refusal != "" {
			return store.ErrEntry
		}
		// A mark without a row is what a damaged redo has left.
		if earlier, err := r.host.Store.Entry(ctx, ref); err != nil {
			return err
		} else if earlier.Version != 0 {
			return fault.Conflict("an earlier redo still waits for room to start the partition %s of workflow %s", c.Name, c.Workflow)
		}
	}
	return nil
}
