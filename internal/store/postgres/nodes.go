package postgres

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

// Each node lists itself with its format. Once the list has no older node, the oldest format rises, and what only the newer
// release can read may be written. So a node commits only while it knows that it is listed, which holds even if it was frozen.
const (
	lockOldestFormat = `SELECT format FROM oldest_format FOR UPDATE`
	putNode          = `INSERT INTO nodes (id, host, format, seen) SELECT $1, $2, $3, now() FROM oldest_format WHERE format <= $3
		ON CONFLICT (id) DO UPDATE SET seen = excluded.seen`
	silent            = `seen < now() - $1::bigint * interval '1 millisecond'`
	raiseOldestFormat = `UPDATE oldest_format SET format = (SELECT min(format) FROM nodes) WHERE format < (SELECT min(format) FROM nodes)`
)

// leaseTimes says how often a node renews its row, how long it trusts that, and when the others take it for gone.
type leaseTimes struct{ renewal, trust, expiry time.Duration }

var usualLease = leaseTimes{5 * time.Second, 20 * time.Second, 30 * time.Second}

var errUnlisted = &connectError{fmt.Errorf("this node has not reached the list of nodes for %s", usualLease.trust)}

// member is this node's place in the list.
type member struct {
	id, format int64
	host       string
	leaseTimes
	home *database

	oldest  atomic.Int64
	renewed atomic.Pointer[time.Time]
	// outdated ends, with the reason, once the node is too old to go on.
	outdated context.Context
	outdate  context.CancelCauseFunc

	// renewing is full during a renewal, and guards since: the start of the unbroken series of them.
	renewing chan struct{}
	since    time.Time
}

func newMember(home *database, r release) *member {
	m := &member{id: rand.Int64(), format: r.format(), leaseTimes: r.lease, home: home, renewing: make(chan struct{}, 1)}
	m.host, _ = os.Hostname() // it is only shown
	m.outdated, m.outdate = context.WithCancelCause(context.Background())
	return m
}

func (m *member) listed() bool {
	renewed := m.renewed.Load()
	return renewed != nil && time.Since(*renewed) < m.trust
}

// ensure renews a lease that has run out, so that the first write after an outage need not wait for the next renewal.
func (m *member) ensure(ctx context.Context) error {
	if m.listed() {
		return nil
	}
	return m.renew(ctx, false)
}

func (m *member) renew(ctx context.Context, early bool) error {
	select {
	case m.renewing <- struct{}{}:
		defer func() { <-m.renewing }()
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(connectTimeout):
		return classify(ctx, errUnlisted)
	}
	began, oldest := time.Now(), int64(0)
	switch {
	case m.outdated.Err() != nil:
		return fault.Unavailable("%w", context.Cause(m.outdated))
	case !m.listed():
		m.since = began
	case !early:
		return nil
	}
	err := m.home.use(ctx, m.home.writes, roundTripTimeout, func(s *session) error {
		s.beginWrite(writer{id: m.id})
		s.Query(lockOldestFormat, nil)
		// After an outage every row is old, and the others need time to renew theirs.
		if began.Sub(m.since) >= m.expiry {
			s.Query(`DELETE FROM nodes WHERE `+silent, nil, m.expiry.Milliseconds())
		}
		s.Query(putNode, nil, m.id, m.host, m.format)
		s.Query(raiseOldestFormat, nil)
		s.Query(lockOldestFormat, sqlstore.Into(&oldest))
		return s.commit()
	})
	if err != nil {
		return classify(ctx, err)
	}
	if oldest > m.format {
		m.renewed.Store(nil)
		m.outdate(tooOld(oldest, m.format))
		return fault.Unavailable("%w", context.Cause(m.outdated))
	}
	m.oldest.Store(oldest)
	m.renewed.Store(&began)
	return nil
}

func tooOld(oldest, format int64) error {
	return fmt.Errorf("the database now needs a release of format %04d or later, and this one has %04d: use a newer release", oldest, format)
}

// stay keeps the node in the list until ctx ends, and then takes it out.
func (m *member) stay(ctx context.Context) {
	logger, waiting := store.LoggerIn(ctx), false
	for {
		oldest := m.oldest.Load()
		switch {
		case !waiting && oldest < m.format:
			logger.Info("older nodes still serve, so what is new in this release waits", "format", m.format, "oldest", oldest)
		case waiting && oldest == m.format:
			logger.Info("no older node is left, and none can join", "format", m.format)
		}
		waiting = oldest < m.format
		if !backoff.Sleep(ctx, m.renewal) {
			break
		}
		if m.home.confirmations.stalled() == nil {
			_ = m.renew(ctx, true) // writes report a lease that runs out
		}
	}
	m.renewed.Store(nil)
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = m.home.use(ctx, m.home.writes, time.Second, func(s *session) error { // otherwise the row expires
		s.Query(`DELETE FROM nodes WHERE id = $1`, nil, m.id)
		return s.Flush()
	})
}

// liveNodes lists the nodes, oldest format first.
func liveNodes(s *session, expiry time.Duration) (nodes []store.Node, err error) {
	s.Query(`SELECT host, format, (extract(epoch FROM now() - seen) * 1000)::bigint FROM nodes WHERE NOT `+silent+` ORDER BY format, host`,
		func(row sqlstore.Row) error {
			nodes = append(nodes, store.Node{Host: row.Text(0), Format: row.Int64(1), Seen: time.Duration(row.Int(2)) * time.Millisecond})
			return nil
		}, expiry.Milliseconds())
	err = s.Flush()
	return nodes, err
}

// OlderNodes implements store.Cluster.
func (s *Store) OlderNodes() (format int64, some bool) {
	m := s.db.member
	format = m.oldest.Load()
	return format, format < m.format
}

// Outdated implements store.Set.
func (s *Set) Outdated() context.Context { return s.home.db.member.outdated }
