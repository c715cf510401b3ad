package decider

import (
	"cmp"
	"fmt"
	"iter"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
)

// attempts lays a decision's writes over the stored attempts.
type attempts struct {
	d      *Decision
	writes []*write
	byN    map[int]*write
	byRef  map[string][]*write
	// staged are the new attempts of the step under way. Nothing sees them until it has succeeded.
	staged []*state.Task

	// savepoint numbers the savepoints. While saving, undo gets each earlier write before its first change.
	savepoint int
	saving    bool
	undo      []savedWrite
}

type write struct {
	state.TaskWrite
	// savepoint is the last that needs no copy of the write, because it has one or is older.
	savepoint int
}

type savedWrite struct {
	write *write
	was   state.TaskWrite
	after state.Task
}

func (a *attempts) add(before, after *state.Task) {
	if a.byN == nil {
		a.byN, a.byRef = map[int]*write{}, map[string][]*write{}
	}
	w := &write{TaskWrite: state.TaskWrite{Before: before, After: after}, savepoint: a.savepoint}
	a.writes, a.byN[after.N], a.byRef[after.Ref] = append(a.writes, w), w, append(a.byRef[after.Ref], w)
}

// edit returns the decision's own copy of an attempt, which may be changed.
func (a *attempts) edit(t *state.Task) *state.Task {
	w := a.byN[t.N]
	if w == nil {
		changed := *t
		a.add(t, &changed)
		return &changed
	}
	if a.saving && w.savepoint != a.savepoint && w.After != nil {
		w.savepoint, a.undo = a.savepoint, append(a.undo, savedWrite{w, w.TaskWrite, *w.After})
	}
	return w.After
}

func (a *attempts) delete(t *state.Task) {
	a.edit(t)
	a.byN[t.N].After = nil
}

// save begins a savepoint, and returns what rollBack takes. The caller has its own copy of except.
func (a *attempts) save(except *state.Task) (writes int) {
	a.savepoint, a.saving, a.undo = a.savepoint+1, true, a.undo[:0]
	if except != nil {
		a.byN[except.N].savepoint = a.savepoint
	}
	return len(a.writes)
}

func (a *attempts) rollBack(writes int) {
	for _, saved := range a.undo {
		saved.write.TaskWrite, *saved.was.After = saved.was, saved.after
	}
	for _, w := range a.writes[writes:] { // all are edits, since a step only stages its new attempts
		delete(a.byN, w.Before.N)
		a.byRef[w.Before.Ref] = slices.DeleteFunc(a.byRef[w.Before.Ref], func(other *write) bool { return other == w })
	}
	a.writes = a.writes[:writes]
}

// Select implements graph.Source. What it returns must go through edit before it is changed.
func (d *Decision) Select(s state.Select) []*state.Task {
	return d.attempts.overlay(s, d.attempts.read)
}

func (a *attempts) read(s state.Select) []*state.Task {
	return a.refuseDamaged(must(a.d.world.Tasks(s))...)
}

// overlay selects among the decision's writes and the stored attempts that read gives.
func (a *attempts) overlay(s state.Select, read func(state.Select) []*state.Task) []*state.Task {
	candidates := a.writes
	if s.Refs != nil {
		candidates = nil
		for _, ref := range s.Refs {
			candidates = append(candidates, a.byRef[ref]...)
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
	if a.d.before != nil {
		for _, t := range read(stored) {
			if a.byN[t.N] == nil {
				found = append(found, t)
			}
		}
	}
	return s.Arrange(found)
}

// paged yields a selection in the order of N, and reads only as far as it is asked to.
func (a *attempts) paged(s state.Select) iter.Seq[*state.Task] {
	const firstPage, longestPage = 16, 1024
	return graph.Paged(a.d, s, firstPage, longestPage)
}

func byNumber(a, b *state.Task) int { return cmp.Compare(a.N, b.N) }

// find returns an attempt, or nil.
func (a *attempts) find(n int) *state.Task {
	if write := a.byN[n]; write != nil {
		return write.After
	}
	if a.d.before == nil || n > a.d.before.LastTask {
		return nil
	}
	return cmp.Or(a.read(state.Select{Numbers: []int{n}})...)
}

// get returns an attempt that another one points at.
func (a *attempts) get(n int) *state.Task {
	t := a.find(n)
	if t == nil {
		graph.Abort(fmt.Errorf("run %s has no attempt %d", a.d.run.ID, n))
	}
	return t
}

// node returns the task that an attempt behaves as.
func (d *Decision) node(t *state.Task) *plan.Node {
	d.attempts.refuseDamaged(t)
	return graph.NodeOf(d, t)
}

// flowNode returns where an attempt stands in the flow, or nil for a dynamic fork's child.
// After an upgrade that is in the run's new plan.
func (d *Decision) flowNode(t *state.Task) *plan.Node {
	switch {
	case t.Forked():
		return nil
	case d.upgrades.isStale(t):
		return d.plan().Node(t.PlanRef())
	}
	return d.Plan(t.Plan).Node(t.PlanRef())
}

// latest returns an attempt that has not been deleted as the decision has left it.
func (a *attempts) latest(t *state.Task) *state.Task {
	if write := a.byN[t.N]; write != nil {
		return write.After
	}
	return t
}
