package engine

import (
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/graph"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// pick sets the command of a job that chooses it.
func (w *world) pick(j *job) (err error) {
	if j.choose != nil {
		if err = w.openView(); err == nil {
			j.command, err = j.choose(w.view)
		}
	}
	return err
}

// mark takes a job's entries, and reports false if an earlier job of the same Change writes one of them.
func (w *world) mark(j *job) bool {
	if j.marks == nil {
		return true
	}
	j.entries = j.marks()
	for _, write := range j.entries {
		if slices.ContainsFunc(w.entries, func(other state.EntryWrite) bool { return other.EntryRef == write.EntryRef }) {
			return false
		}
	}
	w.entries = append(w.entries, j.entries...)
	return true
}

// findOutmarked refuses the jobs whose entries have changed, so that the rest of their Change can go through.
func (e *Engine) findOutmarked(jobs []*job) error {
	for _, j := range jobs {
		for _, write := range j.entries {
			stored, err := e.Store.Entry(e.life, write.EntryRef)
			if err != nil {
				return err
			}
			j.outmarked = j.outmarked || stored.Version != write.Version
		}
	}
	return nil
}

// finish returns a decision's Change, with its jobs' entries and its observers'.
func (w *world) finish(decision *decider.Decision) (*state.Change, error) {
	err := decision.Observe(func(source graph.Source, happening decider.Transition) {
		for _, observe := range w.e.Hooks.Observers {
			w.entries = append(w.entries, observe(source, happening)...)
		}
	})
	if err != nil {
		return nil, err
	}
	change, err := decision.Finish()
	if err == nil {
		change.Entries = w.entries
	}
	return change, err
}

func isEntryLoss(err error) bool { return errors.Is(err, store.ErrEntry) }
