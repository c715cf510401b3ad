package postgres

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/wake"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

// Every commit changes its schema's receipts. So one query tells a node which of its idle namespaces another node has
// written to, even if that node died before it could announce anything, and also through a pooler.
const (
	pulse = `concat(sum(serial), ' ', max(committed)) FROM receipts`

	// A lookout rests for four times as long as its last round took, within these bounds.
	shortestLookoutRest, longestLookoutRest = 500 * time.Millisecond, 2 * time.Second
	pulsesPerStatement                      = 100
)

// lookout ends the calm of the namespaces whose pulse has changed.
type lookout struct {
	// db gives it a share of the connections.
	db     *database
	joined chan struct{}

	mu      sync.Mutex
	watched map[*database]bool
	// order lists the watched as statements number them. Both are nil once that has changed.
	order      []*database
	statements []string
}

// Calm implements store.Cluster.
func (s *Store) Calm() context.Context {
	s.watch.Do(func() { s.set.lookout.watch(s.db, true) })
	return s.db.calm.Begin()
}

func (l *lookout) watch(db *database, watched bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if delete(l.watched, db); watched {
		l.watched[db] = true
		wake.Up(l.joined)
	}
	l.order, l.statements = nil, nil
}

func (s *Set) keepLookout(ctx context.Context) {
	select {
	case <-ctx.Done():
		return
	case <-s.lookout.joined:
	}
	perStatement := pulsesPerStatement
	if s.server.citus {
		perStatement = 1 // it can then pass each on to a worker as it is
	}
	for took := time.Duration(0); backoff.Sleep(ctx, min(max(4*took, shortestLookoutRest), longestLookoutRest)); {
		began := time.Now()
		s.lookout.round(ctx, perStatement)
		took = time.Since(began)
	}
}

func (l *lookout) plan(perStatement int) ([]*database, []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.order == nil {
		l.order = slices.SortedFunc(maps.Keys(l.watched), func(a, b *database) int { return strings.Compare(a.schema.name, b.schema.name) })
		arms := make([]string, len(l.order))
		for i, db := range l.order {
			arms[i] = db.schema.qualify(fmt.Sprintf("SELECT %d::bigint, %s", i, pulse))
		}
		for chunk := range slices.Chunk(arms, perStatement) {
			l.statements = append(l.statements, strings.Join(chunk, " UNION ALL "))
		}
	}
	return l.order, l.statements
}

// round ends every calm if it fails, so that each namespace looks for itself. One that was dropped then notices, and is closed.
func (l *lookout) round(ctx context.Context, perStatement int) {
	watched, statements := l.plan(perStatement)
	if len(watched) == 0 {
		return
	}
	err := l.db.use(ctx, l.db.lookups, roundTripTimeout, func(s *session) error {
		s.configure()
		for _, sql := range statements {
			s.queue(sql, func(row sqlstore.Row) error {
				if db := watched[row.Int(0)]; db.pulse != row.Text(1) {
					db.pulse = row.Text(1)
					db.calm.End()
				}
				return nil
			})
		}
		return s.Flush()
	})
	if err != nil {
		for _, db := range watched {
			db.calm.End()
		}
	}
}

// readPulse precedes the namespace's first calm.
func (d *database) readPulse(s *session) error {
	s.Query("SELECT "+pulse, func(row sqlstore.Row) error {
		d.pulse = row.Text(0)
		return nil
	})
	return s.Flush()
}
