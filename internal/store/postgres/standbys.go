package postgres

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/base/wake"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
	"github.com/attacca-engine/attacca/model"
)

// A commit that waits for a synchronous standby becomes visible without it if the wait is cancelled, its backend is
// terminated, or the server restarts. A failover then undoes what any node has read. So where there are such standbys,
// each read also fetches the writers' receipts, and returns only once those are known to be confirmed.
// A node knows that of its own commits. For the others it commits a probe, whose confirmation covers all the log before it.

const (
	selectReceipts   = `SELECT writer, serial FROM receipts WHERE serial > 0`
	selectReplicated = `SELECT length(current_setting('synchronous_standby_names'))::bigint`

	// probeInterval is how often a node that needs no probe sends one, so that even an idle one notices a stall.
	probeInterval = 2 * time.Second
	probeTimeout  = 5 * time.Second
)

// receipts holds the last serial of each writer.
type receipts map[int64]int64

func (r receipts) scan(row sqlstore.Row) error {
	r[row.Int64(0)] = row.Int64(1)
	return nil
}

// confirmations is what a node knows to be safe from a failover.
type confirmations struct {
	// replicated is true if the server has synchronous standbys.
	replicated atomic.Bool
	// stall points to why the last probe failed, or to nil.
	stall atomic.Pointer[error]
	// wanted asks for the next probe to begin at once.
	wanted chan struct{}

	mu    sync.Mutex
	known receipts
	// next has not begun yet.
	next *probe
}

// probe is a commit that changes nothing. err is set once done is closed.
type probe struct {
	done chan struct{}
	err  error
}

func newConfirmations() *confirmations {
	return &confirmations{wanted: make(chan struct{}, 1), known: receipts{}, next: &probe{done: make(chan struct{})}}
}

func (c *confirmations) learn(confirmed receipts) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for writer, serial := range confirmed {
		c.known[writer] = max(c.known[writer], serial)
	}
}

// stalled returns why commits are not being confirmed, or nil.
func (c *confirmations) stalled() error { return model.Value(c.stall.Load()) }

// readReceipts queues the reading of all that the session can have seen so far. Without standbys that stays empty.
func (c *confirmations) readReceipts(s *session) (seen receipts) {
	if c.replicated.Load() {
		seen = receipts{}
		s.Query(selectReceipts, seen.scan)
	}
	return seen
}

// await returns once the commits that were seen are confirmed.
func (c *confirmations) await(ctx context.Context, seen receipts) error {
	p := c.probeFor(seen)
	if p == nil {
		return nil
	}
	if err := c.stalled(); err != nil {
		return err
	}
	wake.Up(c.wanted)
	select {
	case <-p.done:
		if p.err == nil {
			c.learn(seen) // the probe itself reads only the default namespace's
		}
		return p.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// probeFor returns nil if all that was seen is known to be confirmed.
func (c *confirmations) probeFor(seen receipts) *probe {
	if len(seen) == 0 {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for writer, serial := range seen {
		if c.known[writer] < serial {
			return c.next
		}
	}
	return nil
}

// beginProbe returns the probe that callers have been waiting for. Later ones wait for another.
func (c *confirmations) beginProbe() *probe {
	c.mu.Lock()
	defer c.mu.Unlock()
	p := c.next
	c.next = &probe{done: make(chan struct{})}
	return p
}

func (c *confirmations) endProbe(p *probe, err error) {
	p.err = err
	c.stall.Store(&err)
	close(p.done)
}

// probeForever sends one probe at a time, for all who wait, until ctx ends.
func (d *database) probeForever(ctx context.Context) {
	c, id := d.confirmations, rand.Int64()
	defer func() { c.endProbe(c.beginProbe(), &connectError{errors.New("the store is closed")}) }()
	tick := time.NewTicker(probeInterval)
	defer tick.Stop()
	for {
		var again <-chan time.Time
		if c.stalled() != nil {
			again = time.After(resolvePause)
		}
		select {
		case <-ctx.Done():
			return
		case <-c.wanted:
		case <-again:
		case <-tick.C:
			d.lookForStandbys(ctx)
			if !c.replicated.Load() {
				continue
			}
		}
		p := c.beginProbe()
		c.endProbe(p, d.probe(ctx, id))
	}
}

// lookForStandbys keeps the last answer if it gets none.
func (d *database) lookForStandbys(ctx context.Context) {
	var names int64
	err := d.use(ctx, d.lookups, connectTimeout, func(s *session) error {
		s.Query(selectReplicated, sqlstore.Into(&names))
		return s.Flush()
	})
	if err == nil {
		d.confirmations.replicated.Store(names > 0)
	}
}

// probe rewrites a receipt that no reader looks at, since a transaction that writes nothing waits for no standby.
// While one probe is left waiting in the server, the next waits for its lock, so that they do not pile up.
func (d *database) probe(ctx context.Context, id int64) error {
	seen := receipts{}
	err := d.use(ctx, d.writes, probeTimeout, func(s *session) error {
		s.beginWrite(writer{id: id})
		s.Query(selectReceipts, seen.scan)
		s.Query(putReceipt, nil, id, int64(0))
		return s.commit()
	})
	switch {
	case err == nil:
		d.confirmations.learn(seen)
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("%w: %w", errUnconfirmed, err)
	}
	return err
}

// idleIsSilent marks the context of a write that tells its caller nothing unless it commits.
type idleIsSilent struct{}

// Commit implements store.Writer. A claim that finds nothing needs no confirmation, whereas a refusal does.
func (s *Store) Commit(ctx context.Context, batch *store.Batch) (*store.Outcome, error) {
	if len(batch.Changes) == 0 {
		ctx = context.WithValue(ctx, idleIsSilent{}, true)
	}
	return s.Store.Commit(ctx, batch)
}

// TakeDue implements store.Writer. Finding nothing due needs no confirmation.
func (s *Store) TakeDue(ctx context.Context, now int64, limit int) (*store.Due, error) {
	return s.Store.TakeDue(context.WithValue(ctx, idleIsSilent{}, true), now, limit)
}
