package engine

import (
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// serve decides the waiting jobs as one Change, again and again until that is stored, and answers them.
func (m *mailboxes) serve(key state.Key) {
	var jobs []*job
	var err error
	refreshed := false
	for conflicts, began := 0, m.now(); ; conflicts++ {
		if !refreshed { // a later job may need later metadata
			jobs = m.take(key, jobs)
		}
		tried := m.now()
		err = m.try(key, jobs, refreshed, conflicts > 0)
		if errors.Is(err, store.ErrEntry) && m.now()-began < maxRetryMillis {
			if err = m.findStaleEntries(jobs); err == nil {
				continue
			}
		}
		if err != nil {
			m.cache.forget(key)
		}
		if !isConflict(err) {
			break
		}
		if m.now()-began > maxRetryMillis {
			err = fault.Unavailable("the workflow is too busy: %v", err)
			break
		}
		refreshed = refreshed || errors.Is(err, store.ErrStaleMetadata)
		if err = m.recoverFromConflict(key, err, conflicts, m.now()-tried); err != nil {
			break
		}
	}
	if err != nil {
		m.e.evaluations.take(key).drop()
		if m.life.Err() != nil {
			err = ErrStopped
		}
	}
	for _, j := range jobs {
		if err != nil {
			j.err = err
		}
		j.done(j.err)
	}
}

func isConflict(err error) bool {
	return errors.Is(err, store.ErrStale) || errors.Is(err, store.ErrStaleMetadata)
}

// findStaleEntries refuses the jobs whose entries have changed, so that the rest of their Change can go through.
func (m *mailboxes) findStaleEntries(jobs []*job) error {
	for _, j := range jobs {
		if err := m.checkEntries(j.entries); errors.Is(err, store.ErrEntry) {
			j.staleEntries = true
		} else if err != nil {
			return err
		}
	}
	return nil
}

// checkEntries fails with store.ErrEntry if one of some entries is no longer as it was read.
func (n *node) checkEntries(writes []state.EntryWrite) error {
	for _, write := range writes {
		stored, err := n.store.Entry(n.life, write.EntryRef)
		if err != nil {
			return err
		}
		if stored.Version != write.Version {
			return store.ErrEntry
		}
	}
	return nil
}

// recoverFromConflict prepares the next try. took is how long the last one did.
func (m *mailboxes) recoverFromConflict(key state.Key, conflict error, conflicts int, took int64) error {
	if errors.Is(conflict, store.ErrStaleMetadata) {
		_, err := m.catalog.Fresh(m.life)
		return err
	}
	if !m.shared {
		return nil
	}
	m.noteContention()
	waits := backoff.Policy{First: time.Millisecond, Longest: 16 * time.Millisecond}
	if conflicts < conflictsBeforeLease-1 {
		return nil
	}
	for n := 0; ; n++ {
		now := m.now()
		if ours, err := m.store.LeaseRun(m.life, key, m.id, now, now+min(250+2*took, store.LeaseMillis)); ours || err != nil {
			return err
		}
		m.runtime.Wait(m.life, nil, waits.Delay(n))
		if waits.Delay(n) == waits.Longest {
			return nil // the run may be gone, which the next try finds out
		}
	}
}

func (m *mailboxes) noteContention() {
	const memoryMillis = 2000
	m.contendedUntil.Store(m.now() + memoryMillis)
}

// try leaves each job's own outcome in it. Its error is that of them all. A step that is alone starts no child itself.
func (m *mailboxes) try(key state.Key, jobs []*job, refreshed, alone bool) (err error) {
	scripts := m.e.evaluations.take(key)
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("engine: %v\n%s", cause, debug.Stack())
		}
		if isConflict(err) {
			m.e.evaluations.keep(key, scripts)
		}
		scripts.drop()
	}()
	cached, current, err := m.load(key)
	if err != nil {
		return err
	}
	for _, j := range jobs {
		j.dirty = false
	}
	w := new(world)
	var decision *decider.Decision
	for decision == nil {
		w = &world{e: m.e, ctx: m.life, key: key, cached: cached, refreshed: refreshed, memo: scripts, stall: w.stall}
		if decision, err = w.decide(jobs); err != nil {
			return err
		}
		if decision != nil && !alone && !w.startChildren(decision) {
			decision, alone = nil, true
		}
		current = current && decision != nil
	}
	change, err := w.finish(decision)
	if err != nil {
		return m.unlessChanged(cached, err)
	}
	var cascades groups
	for _, j := range jobs {
		if j.err == nil && j.message != nil {
			change.Consumed = append(change.Consumed, *j.message)
		}
		cascades = append(cascades, j.cascades...)
	}
	if change.After != nil || change.Erase || len(change.Consumed)+len(change.Entries) > 0 {
		return w.commit(change, cascades)
	}
	w.awaitScript(change.Before)
	if current && !w.readStore {
		return nil
	}
	return m.unlessChanged(cached, nil) // refusals and no-ops must not rest on an old cache either
}

// load returns a run's cache entry, and whether it is known to be current.
func (m *mailboxes) load(key state.Key) (cached *cachedRun, current bool, err error) {
	cached, found := m.cache.runs.Get(key)
	if found && (!m.shared || m.now() > m.contendedUntil.Load()) {
		return cached, !m.shared, nil
	}
	header, err := m.storedHeader(key)
	if err != nil {
		return nil, false, err
	}
	if found {
		if cached.run().Revision == header.Revision {
			return cached, true, nil
		}
		m.noteContention()
	}
	cached = m.cache.newRun(header, header.LastTask == 0)
	m.cache.runs.Put(key, cached, cached.size())
	return cached, true, nil
}

var errNoRun = fault.NotFound("no such workflow")

func (m *mailboxes) storedHeader(key state.Key) (*state.Run, error) {
	header, err := m.store.Run(m.life, key)
	if errors.Is(err, fault.ErrNotFound) {
		return nil, errNoRun
	}
	return header, err
}

// unlessChanged returns result, or store.ErrStale if another node has changed the run.
func (m *mailboxes) unlessChanged(cached *cachedRun, result error) error {
	if !m.shared {
		return result
	}
	header, err := m.storedHeader(cached.run().Key)
	if err != nil {
		return err
	}
	if header.Revision != cached.run().Revision {
		return store.ErrStale
	}
	return result
}
