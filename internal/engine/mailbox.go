package engine

import (
	"errors"
	"fmt"
	"runtime/debug"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

const (
	maxJobsPerChange = 256
	// patienceMillis is how long a mailbox goes on losing to other nodes before it tells its callers to come again.
	patienceMillis = 20_000
	// lossesBeforeTurn is how often a node loses a run before it reserves it.
	lossesBeforeTurn = 2
)

// job is a command in a run's mailbox.
type job struct {
	command decider.Command
	// choose, if set, gives the command at each try.
	choose func(*catalog.View) (decider.Command, error)
	// id, if set, is the run's id as a client gave it. internal jobs also reach removed runs.
	id                    string
	internal, archivedToo bool
	// record is one that the command will read; with afresh, from the store rather than the cache.
	record int
	afresh bool
	// plan is one that the command brings.
	plan *knownPlan
	// message is consumed if the command succeeds.
	message *state.MessageID
	// marks returns the entries that commit with the command, once it has succeeded.
	marks func() []state.EntryWrite
	// cascades count the messages that the job sets off, for callers who wait until those have applied.
	cascades []*group
	done     func(err error)

	err     error
	spoiled bool
	entries []state.EntryWrite
	// outmarked is true once one of its entries has been found changed.
	outmarked bool
}

// mailboxes holds the jobs of each run that has any. A run is in the map for as long as someone serves it.
type mailboxes struct {
	mu      sync.Mutex
	waiting map[state.Key][]*job
}

// add reports whether the caller must serve the mailbox.
func (m *mailboxes) add(key state.Key, j *job) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.waiting == nil {
		m.waiting = map[state.Key][]*job{}
	}
	jobs, served := m.waiting[key]
	m.waiting[key] = append(jobs, j)
	return !served
}

// take appends waiting jobs to those in hand.
func (m *mailboxes) take(key state.Key, jobs []*job) []*job {
	m.mu.Lock()
	defer m.mu.Unlock()
	waiting := m.waiting[key]
	count := min(len(waiting), maxJobsPerChange-len(jobs))
	m.waiting[key] = waiting[count:]
	return append(jobs, waiting[:count]...)
}

// close drops the mailbox if it is empty.
func (m *mailboxes) close(key state.Key) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.waiting[key]) > 0 {
		return false
	}
	delete(m.waiting, key)
	return true
}

// post queues a job, whose done is called later.
func (e *Engine) post(key state.Key, j *job) {
	if e.mailboxes.add(key, j) {
		e.serveInBackground(key)
	}
}

func (e *Engine) serveInBackground(key state.Key) {
	e.errands.Go(func() {
		for e.serve(key); !e.mailboxes.close(key); {
			e.serve(key)
		}
	})
}

// submit carries out a job and returns once its effect is on disk.
func (e *Engine) submit(key state.Key, j *job) error {
	answered := newSignal()
	j.done = func(error) { answered.fire() }
	if !e.mailboxes.add(key, j) {
		e.await(answered)
		return j.err
	}
	// The caller's own goroutine decides the first Change, which is usually the only one.
	if e.serve(key); !e.mailboxes.close(key) {
		e.serveInBackground(key)
	}
	return j.err
}

// serve decides the waiting jobs as one Change, again and again until that is stored, and answers them.
func (e *Engine) serve(key state.Key) {
	var jobs []*job
	var err error
	refreshed := false
	for losses, began := 0, e.now(); ; losses++ {
		if !refreshed { // a later job may need later metadata
			jobs = e.mailboxes.take(key, jobs)
		}
		attempted := e.now()
		if err = e.attempt(key, jobs, refreshed); isEntryLoss(err) && e.now()-began < patienceMillis {
			if err = e.findOutmarked(jobs); err == nil {
				continue
			}
		}
		if err != nil {
			e.forget(key)
		}
		if !isLoss(err) {
			break
		}
		if e.now()-began > patienceMillis {
			err = fault.Unavailable("the workflow is too busy: %v", err)
			break
		}
		refreshed = refreshed || errors.Is(err, store.ErrStaleMetadata)
		if err = e.recoverFromLoss(key, err, losses, e.now()-attempted); err != nil {
			break
		}
	}
	if err != nil {
		e.evaluations.take(key).drop()
		if e.life.Err() != nil {
			err = errStopped
		}
	}
	for _, j := range jobs {
		if err != nil {
			j.err = err
		}
		j.done(j.err)
	}
}

func isLoss(err error) bool {
	return errors.Is(err, store.ErrStale) || errors.Is(err, store.ErrStaleMetadata)
}

// recoverFromLoss prepares the next attempt. took is how long the last one did.
func (e *Engine) recoverFromLoss(key state.Key, loss error, losses int, took int64) error {
	if errors.Is(loss, store.ErrStaleMetadata) {
		_, err := e.Catalog.Fresh(e.life)
		return err
	}
	if !e.shared {
		return nil
	}
	e.noteContention()
	waits := backoff.Policy{First: time.Millisecond, Longest: 16 * time.Millisecond}
	for n := 0; losses >= lossesBeforeTurn-1; n++ {
		now := e.now()
		if ours, err := e.Store.TakeTurn(e.life, key, e.node, now, now+min(250+2*took, store.LeaseMillis)); ours || err != nil {
			return err
		}
		e.Runtime.Wait(e.life, nil, waits.Delay(n))
		if waits.Delay(n) == waits.Longest {
			break // the run may be gone, which the next attempt finds out
		}
	}
	return nil
}

func (e *Engine) noteContention() {
	const memoryMillis = 2000
	e.contendedUntil.Store(e.now() + memoryMillis)
}

// attempt leaves each job's own outcome in it. Its error is that of them all.
func (e *Engine) attempt(key state.Key, jobs []*job, refreshed bool) (err error) {
	scripts := e.evaluations.take(key)
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("engine: %v\n%s", cause, debug.Stack())
		}
		if isLoss(err) {
			e.evaluations.keep(key, scripts)
		}
		scripts.drop()
	}()
	cached, current, err := e.load(key)
	if err != nil {
		return err
	}
	for _, j := range jobs {
		j.spoiled = false
	}
	w := new(world)
	var decision *decider.Decision
	for decision == nil {
		w = &world{e: e, ctx: e.life, key: key, cached: cached, refreshed: refreshed, memo: scripts, stall: w.stall}
		if decision, err = w.decide(jobs); err != nil {
			return err
		}
		current = current && decision != nil
	}
	change, err := w.finish(decision)
	if err != nil {
		return e.unlessChanged(cached, err)
	}
	var cascades []*group
	for _, j := range jobs {
		if j.err == nil && j.message != nil {
			change.Consumed = append(change.Consumed, *j.message)
		}
		cascades = append(cascades, j.cascades...)
	}
	if change.After != nil || change.Erase || len(change.Consumed)+len(change.Entries) > 0 {
		return w.commit(change, cascades)
	}
	if w.awaitScript(change.Before); current && !w.readStore {
		return nil
	}
	return e.unlessChanged(cached, nil) // refusals and no-ops must not rest on an old cache either
}

// load returns a run's cache entry, and whether it is known to be current.
func (e *Engine) load(key state.Key) (cached *cachedRun, current bool, err error) {
	cached, found := e.runs.Get(key)
	if found && (!e.shared || e.now() > e.contendedUntil.Load()) {
		return cached, !e.shared, nil
	}
	header, err := e.storedHeader(key)
	if err != nil {
		return nil, false, err
	}
	if found {
		if cached.run().Revision == header.Revision {
			return cached, true, nil
		}
		e.noteContention()
	}
	cached = newCachedRun(header, header.LastTask == 0)
	e.runs.Put(key, cached, cached.size())
	return cached, true, nil
}

var errNoRun = fault.NotFound("no such workflow")

func (e *Engine) storedHeader(key state.Key) (*state.Run, error) {
	header, err := e.Store.Run(e.life, key)
	if errors.Is(err, fault.ErrNotFound) {
		return nil, errNoRun
	}
	return header, err
}

// unlessChanged returns result, or store.ErrStale if another node has changed the run.
func (e *Engine) unlessChanged(cached *cachedRun, result error) error {
	if !e.shared {
		return result
	}
	header, err := e.storedHeader(cached.run().Key)
	if err != nil {
		return err
	}
	if header.Revision != cached.run().Revision {
		return store.ErrStale
	}
	return result
}
