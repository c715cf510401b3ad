package decider

import (
	"cmp"
	"fmt"
	"iter"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// records lays a decision's writes over the stored records.
type records struct {
	writes []*state.TaskWrite
	byN    map[int]*state.TaskWrite
	byRef  map[string][]*state.TaskWrite
	// staged are the records of the step under way. Nothing sees them until it has succeeded.
	staged []*state.Task
	// whole holds every stored record, once all has read them.
	whole []*state.Task
}

func (r *records) note(write *state.TaskWrite) {
	if r.byN == nil {
		r.byN, r.byRef = map[int]*state.TaskWrite{}, map[string][]*state.TaskWrite{}
	}
	r.writes = append(r.writes, write)
	r.byN[write.After.N] = write
	r.byRef[write.After.Ref] = append(r.byRef[write.After.Ref], write)
}

// edit returns the decision's own copy of a record, which may be changed.
func (r *records) edit(t *state.Task) *state.Task {
	if write := r.byN[t.N]; write != nil {
		return write.After
	}
	changed := *t
	r.note(&state.TaskWrite{Before: t, After: &changed})
	return &changed
}

func (r *records) delete(t *state.Task) {
	r.edit(t)
	r.byN[t.N].After = nil
}

// Select implements graph.Source. What it returns must go through edit before it is changed.
func (d *Decision) Select(s state.Select) []*state.Task { return d.overlay(s, d.read) }

func (d *Decision) read(s state.Select) []*state.Task {
	return d.refuseDamaged(must(d.world.Tasks(s))...)
}

// all returns every record. However often it is asked, the decision reads them once.
func (d *Decision) all() []*state.Task {
	return d.overlay(state.Select{}, func(s state.Select) []*state.Task {
		if d.whole == nil {
			d.whole = d.read(s)
		}
		return d.whole
	})
}

// overlay selects among the decision's writes and the stored records that read gives.
func (d *Decision) overlay(s state.Select, read func(state.Select) []*state.Task) []*state.Task {
	candidates := d.writes
	if s.Refs != nil {
		candidates = nil
		for _, ref := range s.Refs {
			candidates = append(candidates, d.byRef[ref]...)
		}
	}
	var found []*state.Task
	stored := s
	for _, write := range candidates {
		if write.After != nil && s.Matches(write.After) {
			found = append(found, write.After)
		}
		if s.Limit > 0 && write.Before != nil && s.Matches(write.Before) {
			stored.Limit++
		}
	}
	if d.before != nil {
		for _, t := range read(stored) {
			if d.byN[t.N] == nil {
				found = append(found, t)
			}
		}
	}
	return s.Arrange(found)
}

// paged yields a selection in the order of N, and reads only as far as it is asked to.
func (d *Decision) paged(s state.Select) iter.Seq[*state.Task] {
	const firstPage, longestPage = 16, 1024
	return func(yield func(*state.Task) bool) {
		for s.Limit = firstPage; ; s.Limit = min(2*s.Limit, longestPage) {
			page := d.Select(s)
			for _, t := range page {
				if s.After = t.N; !yield(t) {
					return
				}
			}
			if len(page) < s.Limit {
				return
			}
		}
	}
}

func byNumber(a, b *state.Task) int { return cmp.Compare(a.N, b.N) }

// find returns a record, or nil.
func (d *Decision) find(n int) *state.Task {
	if write := d.byN[n]; write != nil {
		return write.After
	}
	if d.before == nil || n > d.before.LastTask {
		return nil
	}
	if found := d.read(state.Select{Numbers: []int{n}}); len(found) > 0 {
		return found[0]
	}
	return nil
}

// record returns a record that another one points at.
func (d *Decision) record(n int) *state.Task {
	t := d.find(n)
	if t == nil {
		graph.Abort(fmt.Errorf("run %s has no record %d", d.run.ID, n))
	}
	return t
}

// node returns the task that a record behaves as.
func (d *Decision) node(t *state.Task) *plan.Node {
	d.refuseDamaged(t)
	return graph.NodeOf(d, t)
}

// place returns where a record stands in the flow, or nil for a dynamic fork's child.
func (d *Decision) place(t *state.Task) *plan.Node {
	if t.Forked() {
		return nil
	}
	return d.Plan(t.Plan).Node(t.PlanRef())
}
