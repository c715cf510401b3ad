package engine

import (
	"errors"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// A transaction takes no further Change once it holds this much, so that one batch cannot hold up the next for long.
const maxBatchRows, maxBatchBytes = 4096, 16 << 20

// committer gathers all that waits to be written while the last transaction runs, and writes it as the next.
type committer struct {
	wake signal

	mu      sync.Mutex
	stopped bool
	changes []*pendingChange
	notes   []*pendingNote
	queues
	pollLog
}

func newCommitter() committer {
	return committer{wake: newSignal(), queues: queues{byName: map[string]*queue{}}, pollLog: pollLog{polls: map[pollKey]*seenPoll{}}}
}

type pending struct {
	done signal
	err  error
}

func (p *pending) finish(err error) {
	p.err = err
	p.done.fire()
}

type pendingChange struct {
	pending
	change *state.Change
	cached *cachedRun
	// frees is true if it may make room under a concurrency limit.
	frees bool
}

// pendingNote is a write that needs no decision.
type pendingNote struct {
	pending
	beats []state.TaskAddress
	logs  []state.Log
}

// commit returns once a Change is on disk, or with why it is not.
func (e *Engine) commit(p *pendingChange) error {
	return e.enqueue(&p.pending, func(c *committer) { c.changes = append(c.changes, p) })
}

func (e *Engine) note(p *pendingNote) error {
	return e.enqueue(&p.pending, func(c *committer) { c.notes = append(c.notes, p) })
}

func (e *Engine) enqueue(p *pending, add func(*committer)) error {
	c := &e.committer
	p.done = newSignal()
	c.mu.Lock()
	if c.stopped {
		c.mu.Unlock()
		return errStopped
	}
	add(c)
	c.mu.Unlock()
	c.wake.fire()
	e.await(p.done)
	return p.err
}

// round is the contents of one transaction, with who waits for each part.
type round struct {
	changes []*pendingChange
	notes   []*pendingNote
	offers  []offer
	polls   []store.Poll
}

func (r *round) empty() bool { return len(r.changes)+len(r.notes)+len(r.offers)+len(r.polls) == 0 }

func (e *Engine) commitForever() {
	c := &e.committer
	for e.life.Err() == nil {
		r, next := c.gather(e.now())
		if !r.empty() {
			e.write(r)
			continue
		}
		var timeout time.Duration
		if next != 0 {
			timeout = e.until(next)
		}
		e.Runtime.Wait(e.life, c.wake, timeout)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopped = true
	for _, p := range c.changes {
		p.finish(errStopped)
	}
	for _, p := range c.notes {
		p.finish(errStopped)
	}
	c.dismissAll()
}

// gather takes the next round, and says when to look again if nothing else happens.
func (c *committer) gather(now int64) (r *round, next int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	count := 0
	for rows, bytes := 0, 0; count < len(c.changes) && rows < maxBatchRows && bytes < maxBatchBytes; count++ {
		moreRows, moreBytes := weigh(c.changes[count].change)
		rows, bytes = rows+moreRows, bytes+moreBytes
	}
	r = &round{changes: c.changes[:count:count], notes: c.notes}
	// The rest are copied, or their array would keep the round's payloads in memory.
	c.changes, c.notes = append([]*pendingChange(nil), c.changes[count:]...), nil
	for _, p := range r.changes {
		c.expect(p)
	}
	var nextOffer, nextFlush int64
	r.offers, nextOffer = c.offers(now)
	r.polls, nextFlush = c.unflushed(now)
	return r, sooner(nextOffer, nextFlush)
}

// weigh counts a Change's rows, and the bytes of those that can be large.
func weigh(change *state.Change) (rows, bytes int) {
	for _, blob := range change.Blobs {
		bytes += blob.Size()
	}
	for _, write := range change.Tasks {
		if write.After != nil {
			bytes += len(write.After.Checkpoint)
		}
	}
	for _, write := range change.Items {
		bytes += len(write.Body)
	}
	for _, write := range change.Entries {
		bytes += len(write.Body)
	}
	for _, envelope := range change.Sent {
		bytes += len(envelope.Body)
	}
	for _, source := range change.Plans {
		bytes += len(source.Source)
	}
	for _, line := range change.Logs {
		bytes += len(line.Text)
	}
	return 1 + len(change.Tasks) + len(change.Items) + len(change.Tags) + len(change.Entries) + len(change.Sent) + len(change.Logs), bytes
}

// sooner ignores a time of 0.
func sooner(a, b int64) int64 {
	if a == 0 || b != 0 && b < a {
		return b
	}
	return a
}

func (e *Engine) write(r *round) {
	batch := &store.Batch{Now: e.now(), Node: e.node, Polls: r.polls, Known: e.knownRecord}
	for _, p := range r.changes {
		batch.Changes = append(batch.Changes, p.change)
	}
	for _, p := range r.notes {
		batch.Beats, batch.Logs = append(batch.Beats, p.beats...), append(batch.Logs, p.logs...)
	}
	for _, o := range r.offers {
		for _, p := range o.polls {
			batch.Claims = append(batch.Claims, p.claim)
		}
	}
	outcome, err := e.Store.Commit(e.life, batch)
	e.noteStore(err)
	if doubt, ok := errors.AsType[*store.DoubtError](err); ok {
		e.errands.Go(func() { e.releaseDoubtful(doubt.Claims) })
	}
	switch {
	case err == nil:
		e.deliver(r, outcome, batch.Now)
	case e.life.Err() != nil:
		e.failRound(r, errStopped)
	case errors.Is(err, fault.ErrUnavailable) || len(r.changes) == 0 || len(r.changes) == 1 && len(r.notes)+len(r.offers)+len(r.polls) == 0:
		e.failRound(r, err)
	default:
		// One Change's data must not fail the others.
		for _, p := range r.changes {
			e.write(&round{changes: []*pendingChange{p}})
		}
		if rest := (&round{notes: r.notes, offers: r.offers, polls: r.polls}); !rest.empty() {
			e.write(rest)
		}
	}
}

func (e *Engine) deliver(r *round, outcome *store.Outcome, now int64) {
	for i, p := range r.changes {
		if outcome.Refusals[i] == nil {
			e.remember(p.cached, p.change)
		}
	}
	for _, claimed := range outcome.Claims {
		for _, t := range claimed.Tasks {
			if cached, found := e.runs.Get(t.Run); found {
				e.learn(t.Run, cached, state.Select{}, []*state.Task{t})
			}
		}
	}
	topics := e.committer.settle(r, outcome.Claims, now, e.shared)
	for i, p := range r.changes {
		p.finish(outcome.Refusals[i])
	}
	for _, p := range r.notes {
		p.finish(nil)
	}
	for _, envelope := range outcome.Admissions {
		e.dispatch(envelope, nil)
	}
	if len(topics) > 0 {
		e.Store.Announce(topics)
	}
}

func (e *Engine) failRound(r *round, err error) {
	for _, p := range r.changes {
		p.finish(err)
	}
	for _, p := range r.notes {
		p.finish(err)
	}
	e.committer.fail(r, err)
}
