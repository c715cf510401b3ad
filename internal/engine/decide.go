package engine

import (
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// decide applies the jobs to one decision. It returns none if a job spoiled it, or a slow script did:
// the next world leaves that job out, or stops at this one's stall.
func (w *world) decide(jobs []*job) (*decider.Decision, error) {
	if err := w.prefetch(jobs); err != nil {
		return nil, err
	}
	decision := w.newDecision(w.cached.run())
	for _, j := range jobs {
		if j.spoiled {
			continue
		}
		if j.entries = nil; j.outmarked {
			j.err = store.ErrEntry
			continue
		}
		if !j.reaches(decision.Run()) {
			j.err = errNoRun
			continue
		}
		if j.err = w.pick(j); j.err != nil {
			continue
		}
		if j.plan != nil {
			w.introduce(j.plan)
		}
		j.err = decision.Apply(j.command)
		spoiled, isSpoiled := errors.AsType[*decider.DirtyError](j.err)
		switch {
		case j.err == nil && !w.mark(j):
			j.err, j.entries = store.ErrEntry, nil
		case !isSpoiled:
			continue
		case w.stalls(decision, j.err):
			return nil, nil
		case errors.Is(j.err, fault.ErrUnavailable):
			return nil, j.err
		case errors.Is(j.err, fault.ErrNotFound):
			j.err = errors.New("part of the workflow is missing from the store: " + spoiled.Error())
		}
		j.spoiled = true
		return nil, nil
	}
	return decision, nil
}

func (w *world) newDecision(run *state.Run) *decider.Decision {
	conditions := w.e.conditions()
	conditions.StopAt = w.stall.turn
	return decider.New(run, w, conditions)
}

// stalls reports whether a decision has failed for a slow script, and notes where the next must stop.
func (w *world) stalls(decision *decider.Decision, err error) bool {
	if !errors.Is(err, decider.ErrSlowScript) {
		return false
	}
	w.stall.turn = decision.Round()
	return true
}

func (j *job) reaches(run *state.Run) bool {
	visible := run.Removal == state.Present || run.Removal == state.Archived && j.archivedToo
	return j.internal || visible && (j.id == "" || j.id == run.ID)
}

// prefetch reads the records that the jobs are about in one go: all of a small run, since its neighbours are read next.
func (w *world) prefetch(jobs []*job) error {
	var numbers []int
	for _, j := range jobs {
		if j.record == 0 {
			continue
		}
		if _, cached := w.cached.lookUp(state.Select{Numbers: []int{j.record}}); j.afresh || !cached {
			numbers = append(numbers, j.record)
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

func noSuchRun(id string) error { return fault.NotFound("no such workflow: %.100s", id) }

// followUp sets off what a committed Change leads to. Each part is also a row, in case this node dies first.
func (e *Engine) followUp(change *state.Change, cascades []*group) {
	for _, envelope := range change.Sent {
		e.dispatch(envelope, cascades)
	}
	for _, write := range change.Entries {
		e.timer.expect(write.Due)
	}
	e.watchers.notify(change)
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

// continueRun works on a run's agenda. A node that drains leaves that to the run's deadline.
func (e *Engine) continueRun(key state.Key, cascades []*group) {
	if e.intake.Err() != nil {
		return
	}
	e.postInternal(key, &job{command: decider.Continue{}}, cascades, func(err error) {
		if !errors.Is(err, fault.ErrNotFound) {
			e.logFailure("continuing a workflow", key, err)
		}
	})
}

// postInternal queues the engine's own job, which counts in the cascades until done has returned.
func (e *Engine) postInternal(key state.Key, j *job, cascades []*group, done func(error)) {
	cascades = distinct(cascades)
	for _, cascade := range cascades {
		cascade.add()
	}
	j.internal, j.cascades = true, cascades
	j.done = func(err error) {
		done(err)
		for _, cascade := range cascades {
			cascade.done()
		}
	}
	e.post(key, j)
}

func distinct(cascades []*group) (result []*group) {
	for _, cascade := range cascades {
		if !slices.Contains(result, cascade) {
			result = append(result, cascade)
		}
	}
	return result
}
