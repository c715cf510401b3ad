package engine

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fair"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
)

const (
	// cascadeWait is how long a call waits for its effects on parents and children, which follow in any case.
	cascadeWait      = 5 * time.Second
	maxJobsPerChange = 256
	// maxRetryMillis is how long a mailbox goes on meeting conflicts with other nodes before it tells its callers to come again.
	maxRetryMillis = 20_000
	// conflictsBeforeLease is how many conflicts over a run a node has before it takes a short lease on it.
	conflictsBeforeLease = 2
)

// job is a command in a run's mailbox.
type job struct {
	command decider.Command
	// choose, if set, gives the command at each try.
	choose func(*catalog.View) (decider.Command, error)
	// id, if set, is the run's id as a client gave it. internal jobs also reach removed runs.
	id                    string
	internal, archivedToo bool
	// task numbers an attempt that the command will read; with afresh, from the store rather than the cache.
	task   int
	afresh bool
	// plan is one that the command brings.
	plan *knownPlan
	// message is consumed if the command succeeds.
	message *state.MessageID
	// withEntries returns the entries that commit with the command, once it has succeeded.
	withEntries func() []state.EntryWrite
	// cascades count the messages that the job sets off, and theirs in turn, for callers who wait until all have applied.
	cascades groups
	done     func(err error)

	err error
	// dirty is true once it has failed after writing to a decision, which is then made again without it.
	dirty   bool
	entries []state.EntryWrite
	// staleEntries is true once one of its entries has been found changed.
	staleEntries bool
}

// mailboxes holds the jobs of each run that has any. A run is in the map for as long as someone serves it.
type mailboxes struct {
	*node
	cache *runCache
	steps *fair.Slots
	// e is what a decision reads and commits through.
	e *Engine
	// contendedUntil is until when cached headers are checked before use, because other nodes keep changing runs.
	contendedUntil atomic.Int64

	mu      sync.Mutex
	waiting map[state.Key][]*job
}

// add reports whether the caller must serve the mailbox.
func (m *mailboxes) add(key state.Key, j *job) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	jobs, served := m.waiting[key]
	m.waiting[key] = append(jobs, j)
	return !served
}

// take appends waiting jobs to those already taken.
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
func (m *mailboxes) post(key state.Key, j *job) {
	if m.add(key, j) {
		m.serveInBackground(key)
	}
}

func (m *mailboxes) serveInBackground(key state.Key) {
	m.background.Go(func() {
		for m.serve(key); !m.close(key); {
			m.serve(key)
		}
	})
}

// submit carries out a job and returns once its effect is on disk.
func (m *mailboxes) submit(key state.Key, j *job) error {
	answered := newSignal()
	j.done = func(error) { answered.fire() }
	if !m.add(key, j) {
		m.await(answered)
		return j.err
	}
	// The caller's own goroutine decides the first Change, which is usually the only one.
	m.serve(key)
	if !m.close(key) {
		m.serveInBackground(key)
	}
	return j.err
}

// submitAndCascade is submit that also waits for the job's effects on other runs.
func (m *mailboxes) submitAndCascade(key state.Key, j *job) error {
	cascade := newGroup(m.runtime)
	j.cascades = groups{cascade}
	err := m.submit(key, j)
	if err == nil {
		cascade.Wait(cascadeWait)
	}
	if errors.Is(err, errNoRun) {
		return NoSuchRun(j.id)
	}
	return err
}

// command carries out a client's command on a run.
func (m *mailboxes) command(ctx context.Context, id string, command decider.Command) error {
	key, err := m.e.Runs.KeyOf(ctx, id)
	if err != nil {
		return err
	}
	return m.submitAndCascade(key, &job{command: m.as(ctx, command), id: id})
}

// continueRun works on a run's agenda. A node that drains leaves that to the run's deadline.
func (m *mailboxes) continueRun(key state.Key, cascades groups) {
	if m.intake.Err() != nil {
		return
	}
	m.postInternal(key, &job{command: decider.Continue{}}, cascades, func(err error) {
		if !errors.Is(err, fault.ErrNotFound) {
			m.logFailure("continuing a workflow", key, err)
		}
	})
}

// postInternal queues the engine's own job, which counts in the cascades until done has returned.
func (m *mailboxes) postInternal(key state.Key, j *job, cascades groups, done func(error)) {
	cascades = distinct(cascades)
	cascades.add()
	j.internal, j.cascades = true, cascades
	j.done = func(err error) {
		done(err)
		cascades.done()
	}
	m.post(key, j)
}

func distinct(cascades groups) (result groups) {
	for _, cascade := range cascades {
		if !slices.Contains(result, cascade) {
			result = append(result, cascade)
		}
	}
	return result
}
