package engine

import (
	"cmp"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// decide applies the jobs to one decision. It returns none if a job failed after it had written, or met a slow script:
// the next try leaves that job out, or stops short of that script.
func (w *world) decide(jobs []*job) (*decider.Decision, error) {
	if err := w.prefetch(jobs); err != nil {
		return nil, err
	}
	decision := w.newDecision(w.cached.run())
	for _, j := range jobs {
		if j.dirty {
			continue
		}
		j.entries = nil
		if j.staleEntries {
			j.err = store.ErrEntry
			continue
		}
		if !j.reaches(decision.Run()) {
			j.err = errNoRun
			continue
		}
		if j.err = w.choose(j); j.err != nil {
			continue
		}
		if j.plan != nil {
			w.introduce(j.plan)
		}
		j.err = decision.Apply(j.command)
		dirty, isDirty := errors.AsType[*decider.DirtyError](j.err)
		switch {
		case j.err == nil && !w.addEntries(j):
			j.err, j.entries = store.ErrEntry, nil
		case !isDirty:
			continue
		case w.stalls(decision, j.err):
			return nil, nil
		case errors.Is(j.err, fault.ErrUnavailable):
			return nil, j.err
		case errors.Is(j.err, fault.ErrNotFound):
			j.err = errors.New("part of the workflow is missing from the store: " + dirty.Error())
		}
		j.dirty = true
		return nil, nil
	}
	return decision, nil
}

func (w *world) newDecision(run *state.Run) *decider.Decision {
	e := w.e
	w.decision = decider.New(run, w, decider.Conditions{
		Now: e.now(), Recovered: e.outages.recovered.Load(), Zone: e.options.Zone, Steps: e.options.Steps, Limits: e.options.Limits,
		Namespace: e.namespace, AdminOnlyIn: e.options.AdminOnlyIn, WatchTasks: e.Hooks.WatchTasks, StopAt: w.stall.round,
		Definition: e.childDefinition, Mocked: e.Hooks.Mocked,
	})
	return w.decision
}

// stalls reports whether a decision has failed for a slow script, and notes where the next must stop.
func (w *world) stalls(decision *decider.Decision, err error) bool {
	if !errors.Is(err, decider.ErrSlowScript) {
		return false
	}
	w.stall.round = decision.Round()
	return true
}

func (j *job) reaches(run *state.Run) bool {
	visible := run.Removal == state.Present || run.Removal == state.Archived && j.archivedToo
	return j.internal || visible && (j.id == "" || j.id == run.ID)
}

// prefetch reads the attempts that the jobs are about in one go: all of a small run, since its neighbours are read next.
func (w *world) prefetch(jobs []*job) error {
	var numbers []int
	for _, j := range jobs {
		if j.task == 0 {
			continue
		}
		if _, cached := w.cached.lookUp(state.Select{Numbers: []int{j.task}}); j.afresh || !cached {
			numbers = append(numbers, j.task)
		}
	}
	if len(numbers) == 0 {
		return nil
	}
	const smallRun = 16
	if w.cached.run().LastTask > smallRun {
		_, err := w.readTasks(state.Select{Numbers: slices.Compact(slices.Sorted(slices.Values(numbers)))})
		return err
	}
	if _, err := w.readTasks(state.Select{Limit: maxWholeRun}); err != nil {
		return err
	}
	w.cached.mu.Lock()
	defer w.cached.mu.Unlock()
	w.cached.whole = true
	return nil
}

// choose sets the command of a job that chooses it.
func (w *world) choose(j *job) (err error) {
	if j.choose != nil {
		if err = w.openView(); err == nil {
			j.command, err = j.choose(w.view)
		}
	}
	return err
}

// addEntries takes a job's entries, and reports false if an earlier job of the same Change writes one of them.
func (w *world) addEntries(j *job) bool {
	if j.withEntries == nil {
		return true
	}
	j.entries = j.withEntries()
	if writeSameEntry(w.entries, j.entries) {
		return false
	}
	w.entries = append(w.entries, j.entries...)
	return true
}

func writeSameEntry(some, others []state.EntryWrite) bool {
	return slices.ContainsFunc(some, func(write state.EntryWrite) bool {
		return slices.ContainsFunc(others, func(other state.EntryWrite) bool {
			return other.EntryRef == write.EntryRef && !other.Guard && !write.Guard
		})
	})
}

// finish returns a decision's Change, with its jobs' entries and its observers'.
func (w *world) finish(decision *decider.Decision) (*state.Change, error) {
	err := decision.Observe(func(source graph.Source, transition decider.Transition) {
		for _, observe := range w.e.Hooks.Observers {
			w.entries = append(w.entries, observe(source, transition)...)
		}
	})
	if err != nil {
		return nil, err
	}
	change, err := decision.Finish()
	if err != nil {
		return nil, err
	}
	change.Entries = w.entries
	for _, changing := range w.e.Hooks.Changing {
		if err := changing(w.ctx, change); err != nil {
			return nil, err
		}
	}
	return change, nil
}

// commit stores a decision's Change with what it relied on, and sets off all that follows from it.
func (w *world) commit(change *state.Change, cascades groups) error {
	w.addReliedOn(change)
	if change.Before == nil || change.OpenedTopRuns() != 0 {
		if quota := w.e.quota(); quota.Counts(change) {
			change.Quota = quota
		}
	}
	if err := w.commitWithChildren(change); err != nil {
		return err
	}
	w.committed(change, cascades)
	for _, child := range w.children {
		child.w.committed(child.change, nil)
	}
	return nil
}

// addReliedOn guards a Change by the metadata that its decision read, and gives it the plans that may not be stored.
func (w *world) addReliedOn(change *state.Change) {
	if change.After == nil {
		return
	}
	if w.view != nil && !w.refreshed {
		change.MetaRevision = w.view.Revision
	}
	for _, known := range w.introduced {
		change.Plans = append(change.Plans, state.PlanSource{Hash: known.Hash, Source: known.Source, Own: !known.registered.Load()})
	}
}

func (w *world) committed(change *state.Change, cascades groups) {
	for i, source := range change.Plans {
		if !source.Own {
			w.introduced[i].stored.Store(true)
		}
	}
	w.e.followUp(change, cascades)
	run := cmp.Or(change.After, change.Before)
	if change.Erase {
		run = nil
	}
	if stalled := w.awaitScript(run); !stalled && change.After != nil && run.Busy() {
		if !run.Draining {
			cascades = nil // a running agenda may never end
		}
		w.e.mailboxes.continueRun(w.key, cascades)
	}
}

// freesSlot reports whether a Change may let tasks through that a concurrency limit holds back.
func (w *world) freesSlot(change *state.Change) bool {
	erasesOpen := change.Erase && !change.Before.Status.Terminal()
	return change.DropWork || erasesOpen || slices.ContainsFunc(change.Tasks, func(write state.TaskWrite) bool {
		t := write.Before
		if t == nil || !t.HasWork || t.Status != model.TaskInProgress {
			return false
		}
		var node *plan.Node
		if shape := w.plans[t.Shape]; shape != nil {
			node = shape.First
		} else if own := w.plans[t.Plan]; own != nil && t.Shape == "" {
			node = own.Node(t.Ref)
		}
		if node == nil {
			return true
		}
		// A task with only a rate limit also counts against the concurrency limit of another version of its definition.
		_, limit := decider.Queueing(t, node)
		return limit != state.Limit{}
	})
}

// followUp sets off what a committed Change leads to. Each part is also a row, in case this node dies first.
func (e *Engine) followUp(change *state.Change, cascades groups) {
	var key state.FairKey
	if sender := cmp.Or(change.After, change.Before); sender != nil {
		key = sender.FairKey()
	}
	for _, envelope := range change.Sent {
		e.outbox.dispatchUnder(key, envelope, cascades)
	}
	for _, write := range change.Entries {
		e.timer.expectEntry(write)
	}
	e.throttle.committed(change)
	e.watchers.notify(change)
	e.followers.committed(change)
	run := change.After
	if run == nil {
		return
	}
	if change.Rearm {
		e.timer.expect(run.Due)
	}
	for _, write := range change.Tasks {
		if write.Work != nil {
			e.timer.expect(write.Work.Due)
		}
	}
}
