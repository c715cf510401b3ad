package engine

import (
	"errors"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine/queue"
	"github.com/attacca-engine/attacca/internal/store"
)

// A transaction takes no further Change once it holds this much, so that one batch cannot hold up the next for long.
const maxBatchRows, maxBatchBytes = 4096, 16 << 20

// On a shared store up to maxOverlap transactions run at once. Large ones cost less for each Change, so one begins beside
// another only if the store is far, if overlapChanges wait, or if the last has run for overlapMillis.
const maxOverlap, overlapChanges, overlapMillis = 3, 64, 100

// committer gathers all that waits to be written while the last transaction runs, and writes it as the next.
type committer struct {
	*node
	cache  *runCache
	queues *queue.Queues
	claims *claims
	outbox *outbox
	wake   signal

	mu      sync.Mutex
	stopped bool
	changes []*pendingChange
	writes  []*pendingWrite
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
	// joined are the first steps of its children, which share its fate.
	joined []*state.Change
	// frees is true if it may make room under a concurrency limit.
	frees bool
}

// pendingWrite is a write that needs no decision: heartbeats or lines of a log.
type pendingWrite struct {
	pending
	heartbeats []state.TaskAddress
	logs       []state.Log
}

// commit returns once a Change is on disk, or with why it is not.
func (c *committer) commit(p *pendingChange) error {
	return c.enqueue(&p.pending, func() { c.changes = append(c.changes, p) })
}

func (c *committer) commitWrite(p *pendingWrite) error {
	return c.enqueue(&p.pending, func() { c.writes = append(c.writes, p) })
}

func (c *committer) enqueue(p *pending, add func()) error {
	p.done = newSignal()
	c.mu.Lock()
	if c.stopped {
		c.mu.Unlock()
		return ErrStopped
	}
	add()
	c.mu.Unlock()
	c.wake.fire()
	c.await(p.done)
	return p.err
}

// batch is the contents of one transaction, with who waits for each part.
type batch struct {
	pending []*pendingChange
	writes  []*pendingWrite
	queues  queue.Batch
	// changes are those of pending, and frees is true if any of them is.
	changes []*state.Change
	frees   bool
	// began is a reading of the cache's clock.
	began int64
}

func newBatch(pending []*pendingChange) *batch {
	b := &batch{pending: pending, changes: make([]*state.Change, 0, len(pending))}
	for _, p := range pending {
		b.changes, b.frees = append(append(b.changes, p.change), p.joined...), b.frees || p.frees
	}
	return b
}

func (b *batch) onlyChanges() bool { return len(b.writes) == 0 && b.queues.Empty() }

func (c *committer) run() {
	running := newGroup(c.runtime)
	var lastBegan int64
	for c.life.Err() == nil {
		switch count := running.count.Load(); {
		case count >= maxOverlap:
			c.sleep(0)
			continue
		case count > 0 && !c.worthOverlapping() && c.now() < lastBegan+overlapMillis:
			c.sleep(lastBegan + overlapMillis)
			continue
		}
		var next int64
		b := c.take()
		b.queues, next = c.queues.Gather(b.changes, b.frees, c.now())
		switch {
		case len(b.changes) == 0 && b.onlyChanges():
			c.sleep(next)
		case !c.shared:
			c.write(b)
		default:
			lastBegan = c.now()
			running.add()
			c.runtime.Go(func() {
				defer c.wake.fire()
				defer running.done()
				c.write(b)
			})
		}
	}
	running.Wait(0)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.stopped = true
	for _, p := range c.changes {
		p.finish(ErrStopped)
	}
	for _, p := range c.writes {
		p.finish(ErrStopped)
	}
	c.queues.Close(ErrStopped)
}

// sleep returns when there is news, or at a time that is not 0.
func (c *committer) sleep(until int64) {
	var timeout time.Duration
	if until != 0 {
		timeout = c.until(until)
	}
	c.runtime.Wait(c.life, c.wake, timeout)
}

func (c *committer) worthOverlapping() bool {
	if c.store.Far() {
		return true
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	return len(c.changes) >= overlapChanges
}

// take returns as much of what waits as fits in a transaction.
func (c *committer) take() *batch {
	c.mu.Lock()
	defer c.mu.Unlock()
	count := 0
	for rows, bytes := 0, 0; count < len(c.changes) && rows < maxBatchRows && bytes < maxBatchBytes; count++ {
		moreRows, moreBytes := c.changes[count].weigh()
		rows, bytes = rows+moreRows, bytes+moreBytes
	}
	b := newBatch(c.changes[:count:count])
	b.writes = c.writes
	// The rest are copied, or their array would keep the batch's payloads in memory.
	c.changes, c.writes = append([]*pendingChange(nil), c.changes[count:]...), nil
	return b
}

func (p *pendingChange) weigh() (rows, bytes int) {
	rows, bytes = Weigh(p.change)
	for _, child := range p.joined {
		moreRows, moreBytes := Weigh(child)
		rows, bytes = rows+moreRows, bytes+moreBytes
	}
	return rows, bytes
}

// Weigh counts a Change's rows, and the bytes of those that can be large.
func Weigh(change *state.Change) (rows, bytes int) {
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

func (c *committer) write(b *batch) {
	tx := &store.Batch{Now: c.now(), Node: c.id, Changes: b.changes, Claims: b.queues.Claims(), Polls: b.queues.Polls, Known: c.cache.knownTask}
	for _, p := range b.writes {
		tx.Heartbeats, tx.Logs = append(tx.Heartbeats, p.heartbeats...), append(tx.Logs, p.logs...)
	}
	b.began = c.cache.clock.Add(1)
	outcome, err := c.store.Commit(c.life, tx)
	c.noteStore(err)
	if uncertain, ok := errors.AsType[*store.UncertainError](err); ok {
		c.background.Go(func() { c.claims.releaseInDoubt(uncertain.Claims) })
	}
	switch {
	case err == nil:
		c.acknowledge(b, outcome, tx.Now)
	case c.life.Err() != nil:
		c.fail(b, ErrStopped)
	case errors.Is(err, fault.ErrUnavailable):
		c.fail(b, err)
	case len(b.changes) == 0, len(b.pending) == 1 && b.onlyChanges(): // there is nothing to split off
		c.fail(b, err)
	default:
		// One Change's data must not fail the others.
		for i := range b.pending {
			c.write(newBatch(b.pending[i : i+1]))
		}
		if !b.onlyChanges() {
			c.write(&batch{writes: b.writes, queues: b.queues})
		}
	}
}

func (c *committer) acknowledge(b *batch, outcome *store.Outcome, now int64) {
	refusals := outcome.Refusals
	for _, p := range b.pending {
		p.err, refusals = refusals[0], refusals[1+len(p.joined):]
		if p.err != nil {
			continue
		}
		c.cache.remember(p.cached, p.change)
		for _, child := range p.joined {
			c.cache.remember(nil, child)
		}
	}
	for _, claimed := range outcome.Claims {
		for _, t := range claimed.Tasks {
			c.cache.learnClaimed(t, b.began)
		}
	}
	topics := c.queues.Answer(b.queues, outcome.Claims, b.changes, b.frees, now)
	for _, p := range b.pending {
		p.finish(p.err)
	}
	for _, p := range b.writes {
		p.finish(nil)
	}
	for _, envelope := range outcome.Admissions {
		c.outbox.dispatch(envelope, nil)
	}
	if len(topics) > 0 {
		c.store.Announce(topics)
	}
}

func (c *committer) fail(b *batch, err error) {
	for _, p := range b.pending {
		p.finish(err)
	}
	for _, p := range b.writes {
		p.finish(err)
	}
	c.queues.Fail(b.queues, err)
}
