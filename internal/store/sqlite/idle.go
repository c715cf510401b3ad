package sqlite

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

// A namespace's file is closed once it has gone unused for between one and two of idleTime. That frees its caches and
// handles, and folds its log in. It outlasts the time between a waiting worker's writes.
const idleTime = 2500 * time.Millisecond

// firstIdleTime is short, since a node that starts takes one look in each of its namespaces, and should not hold them all open.
const firstIdleTime = 20 * time.Millisecond

// idleCloser closes the connections of an unused database. The next use opens them again.
type idleCloser struct {
	pools []*pool
	after time.Duration
	// armed is true while a check is to come, and used if there has been a use since the last.
	armed, used atomic.Bool
	// rested is true once it has closed them.
	rested atomic.Bool
}

// closeWhenIdle must precede the database's first use.
func (d *database) closeWhenIdle(after time.Duration) {
	// The writer closes last, and so folds the log into the file.
	closer := &idleCloser{pools: []*pool{d.scans, d.lookups, d.writer}, after: after}
	for _, p := range closer.pools {
		p.closer = closer
	}
}

// noteUse is called by the holder of a connection.
func (c *idleCloser) noteUse() {
	if c == nil {
		return
	}
	c.used.Store(true)
	if c.armed.CompareAndSwap(false, true) {
		c.checkLater()
	}
}

func (c *idleCloser) checkLater() {
	after := c.after
	if !c.rested.Load() {
		after = min(after, firstIdleTime)
	}
	time.AfterFunc(after, c.check)
}

func (c *idleCloser) check() {
	select {
	case <-c.pools[0].closed:
	default:
		if c.used.Swap(false) || !c.closeAll() {
			c.checkLater()
		}
	}
}

// closeAll fails if a connection is in use. It holds them all meanwhile, since the last to close locks the file.
func (c *idleCloser) closeAll() bool {
	type loan struct {
		from *pool
		conn *conn
	}
	var loans []loan
	defer func() {
		for _, l := range loans {
			l.from.idle <- l.conn
		}
	}()
	for _, p := range c.pools {
		for range cap(p.idle) {
			select {
			case conn := <-p.idle:
				loans = append(loans, loan{p, conn})
			default:
				return false
			}
		}
	}
	for i, l := range loans {
		if l.conn != nil {
			_ = l.conn.close() // a log that could not be folded in stays, and loses nothing
			loans[i].conn = nil
		}
	}
	c.rested.Store(true)
	c.armed.Store(false)
	return true
}

// Calm implements store.Cluster. It misses the writes of OpenBeside, which are only to the default namespace.
func (s *Store) Calm() context.Context { return s.db.calm.Begin() }

// noteChanges ends the calm if the writer has changed a row since it last looked.
func (d *database) noteChanges(c *conn) {
	if !d.calm.Watched() {
		return
	}
	before := c.changes
	if err := c.within(context.Background(), "", false, only("SELECT total_changes()", sqlstore.Into(&c.changes))); err != nil || c.changes != before {
		d.calm.End()
	}
}
