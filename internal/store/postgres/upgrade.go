package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

// A node from before the list reads its deadlines every second. So it shows as waiting for their table, if that is locked
// for longer. That finds it behind a pooler too, and mistakes no other cluster in the database for it.
const (
	unlistedWait  = 2500 * time.Millisecond
	selectWaiters = `SELECT count(*) FROM pg_locks WHERE NOT granted AND relation = $1::text::regclass
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
		AND mode IN ('AccessShareLock', 'RowShareLock', 'RowExclusiveLock')`
)

// shutOutOldNodes refuses while nodes serve that are too old to do so beside this release, and otherwise keeps such nodes out.
func (s *server) shutOutOldNodes(ctx context.Context, format int64) error {
	_, err := s.checkNodes(ctx, format, func(home *session) {
		home.Query(lockOldestFormat, nil)
		home.Query(`UPDATE oldest_format SET format = $1 WHERE format < $1`, nil, s.release.oldestPeer)
	})
	return err
}

// checkNodes returns the nodes that serve, and a fault.ErrConflict if some are too old.
// If the format has a list of nodes, first precedes its reading in the same transaction.
func (s *server) checkNodes(ctx context.Context, format int64, first func(home *session)) (nodes []store.Node, err error) {
	err = s.transact(ctx, "BEGIN ISOLATION LEVEL READ COMMITTED", func(home *session) (err error) {
		if format < store.FirstListedFormat {
			return refuseUnlisted(home, format)
		}
		first(home)
		if nodes, err = liveNodes(home, s.release.lease.expiry); err != nil {
			return err
		}
		return s.release.refuseOld(nodes)
	})
	return nodes, err
}

func (r release) refuseOld(nodes []store.Node) error {
	var old []string
	for _, node := range nodes {
		if node.Format < r.oldestPeer {
			old = append(old, fmt.Sprintf("%s (format %04d)", node.Host, node.Format))
		}
	}
	if old == nil {
		return nil
	}
	return fault.Conflict("this release serves only beside nodes of format %04d or later, and these are older: %s. Stop them, or upgrade one release at a time",
		r.oldestPeer, strings.Join(old, ", "))
}

// refuseUnlisted holds such a node up only until it shows.
func refuseUnlisted(home *session, format int64) error {
	if format == 0 {
		return nil
	}
	inUse := fault.Conflict("nodes of an earlier release (format %04d) still use the database, and cannot serve beside this one: stop them all, and try again", format)
	home.Query(settings(timeout("lock", unlistedWait)), nil)
	home.Query("LOCK TABLE work", nil)
	for began := time.Now(); time.Since(began) < unlistedWait; {
		var waiters int64
		home.Query(selectWaiters, sqlstore.Into(&waiters), home.schema.quoted+".work")
		switch err := home.Flush(); {
		case waitedTooLong(err) || waiters > 0:
			return inUse
		case err != nil:
			return err
		case !backoff.Sleep(home.ctx, 20*time.Millisecond):
			return home.ctx.Err()
		}
	}
	return nil
}

// barUnlisted returns what a migration begins with, so that a node which starts or thaws after refuseUnlisted writes no
// old rows past it. Each commit writes a receipt. The first listed format keeps such nodes out by itself.
func barUnlisted(format int64) []string {
	statements := []string{`ALTER TABLE receipts DROP CONSTRAINT IF EXISTS upgrade_under_way`}
	if format < store.FirstListedFormat {
		statements = append(statements, `ALTER TABLE receipts ADD CONSTRAINT upgrade_under_way CHECK (false) NOT VALID`)
	}
	return statements
}

// PlanUpgrade says what Migrate would do, and changes nothing.
func PlanUpgrade(ctx context.Context, url string) (plan store.Upgrade, err error) {
	s, err := reach(ctx, url)
	if err != nil {
		return plan, err
	}
	err = s.eachSchema(ctx, func(name string, at *server, in *session) error {
		format, err := schemaVersion(in)
		if err != nil {
			return err
		}
		plan.Stores = sqlstore.AppendOutdated(plan.Stores, name, format, s.release.migrations)
		if !at.namespaced {
			plan.Nodes, err = s.obstacle(ctx, format)
		}
		if errors.Is(err, fault.ErrConflict) {
			plan.Obstacle, err = err, nil
		}
		return err
	})
	return plan, err
}

// obstacle returns the nodes, and a fault.ErrConflict if this release could not start beside them.
func (s *server) obstacle(ctx context.Context, format int64) ([]store.Node, error) {
	var oldest int64
	nodes, err := s.checkNodes(ctx, format, func(home *session) { home.Query(`SELECT format FROM oldest_format`, sqlstore.Into(&oldest)) })
	if oldest > s.release.format() {
		err = fault.Conflict("%w", tooOld(oldest, s.release.format()))
	}
	return nodes, err
}

// Migrate brings every store of a database up to date. It joins no list of nodes, so the last release can still start.
func Migrate(ctx context.Context, url string) error {
	s, err := reach(ctx, url)
	if err != nil {
		return err
	}
	return s.eachSchema(ctx, func(name string, at *server, _ *session) error {
		return at.migrate(store.WithLogger(ctx, store.LoggerIn(ctx).With("store", name)))
	})
}

// eachSchema visits the default namespace's and then the others, on a connection that is in no transaction.
func (s *server) eachSchema(ctx context.Context, visit func(name string, at *server, in *session) error) error {
	conn, err := s.connect(ctx)
	if err != nil {
		return err
	}
	defer hangUp(conn)
	in := func(other schema) *session {
		return &session{ctx: ctx, conn: conn, schema: other, timeout: roundTripTimeout}
	}
	if err := visit(store.DefaultNamespace, s, in(s.schema)); err != nil {
		return err
	}
	names, err := readList(in(s.schema), selectNamespaces)
	if err != nil {
		return err
	}
	for _, name := range names {
		found, err := findSchema(in(s.schema), name)
		if err == nil {
			err = visit(name, s.at(found), in(found))
		}
		if err != nil && !errors.Is(err, store.ErrNoNamespace) {
			return fmt.Errorf("the store %s: %w", name, err)
		}
	}
	return nil
}
