package postgres

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

// A namespace uses at most so many connections, and the node so many more for all the others, so that a saturated one leaves them some.
// With the listener's and the two of a migration, a node opens at most 29, or 15 if it has only the default namespace.
const (
	writeConns, moreWriteConns   = 4, 6
	lookupConns, moreLookupConns = 6, 4
	moreScanConns                = 2
)

var (
	// A prepared statement keeps its plan while its table grows from nothing, so it must never plan to scan.
	indexPlans = []string{"enable_seqscan=off", "enable_bitmapscan=off", "enable_sort=off", "jit=off", "plan_cache_mode=force_generic_plan"}

	writeSettings = append([]string{
		timeout("idle_in_transaction_session", idleTimeout), timeout("lock", lockTimeout), timeout("statement", statementTimeout),
		hearWarnings,
	}, indexPlans...)

	readTimeouts   = []string{timeout("idle_in_transaction_session", idleTimeout), timeout("statement", sqlstore.ReadTimeout)}
	lookupSettings = append(indexPlans, readTimeouts...)
	scanSettings   = append(readTimeouts, "jit=off", "max_parallel_workers_per_gather=0", "random_page_cost=1.5")
)

const (
	durableCommit = `CASE WHEN current_setting('synchronous_commit') IN ('off', 'local') THEN set_config('synchronous_commit', 'on', true) END`
	hearWarnings  = "client_min_messages=warning"
)

// liftTimeouts lets a long job outlast the server's limits: for its transaction if $1 is true, and else for its session.
// It goes by the list of settings, since transaction_timeout came with PostgreSQL 17.
const liftTimeouts = `SELECT set_config(name, '0', $1) FROM pg_settings
	WHERE name IN ('idle_in_transaction_session_timeout', 'statement_timeout', 'transaction_timeout')`

func timeout(name string, limit time.Duration) string {
	return fmt.Sprintf("%s_timeout=%d", name, limit.Milliseconds())
}

// settings returns a statement whose assignments last for the transaction, and so work through a pooler.
func settings(assignments ...string) string { return setConfig(assignments, true) }

func setConfig(assignments []string, local bool) string {
	calls := make([]string, len(assignments))
	for i, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		calls[i] = fmt.Sprintf("set_config('%s', '%s', %t)", name, value, local)
	}
	return "SELECT " + strings.Join(calls, ", ")
}

// pool holds the connections for one kind of use. A direct one gets its settings once, as it connects.
type pool struct {
	*pgxpool.Pool
	// prelude gives them to each transaction instead, if a pooler stands between.
	prelude string
	citus   bool
	// share has an element for each connection that one namespace uses or waits for. The pool serves those who wait in order,
	// so namespaces take turns.
	share chan struct{}
}

// another returns the same pool with a share for another namespace.
func (p pool) another() pool {
	p.share = make(chan struct{}, cap(p.share))
	return p
}

// acquire returns a connection within the namespace's share, to be given to release.
func (p pool) acquire(ctx context.Context, timeout time.Duration) (*pgxpool.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	select {
	case p.share <- struct{}{}:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	conn, err := p.Acquire(ctx)
	if err != nil {
		<-p.share
	}
	return conn, err
}

func (p pool) release(conn *pgxpool.Conn) {
	conn.Release()
	<-p.share
}

// openPools returns the default namespace's database.
func (s *server) openPools() (*database, error) {
	var failure error
	open := func(config *pgxpool.Config, share, more int32, mode pgx.QueryExecMode, assignments []string) (p pool) {
		config.MaxConns, config.ConnConfig.DefaultQueryExecMode = share+more, mode
		p.share = make(chan struct{}, share)
		assignments = append(slices.Clip(assignments), "search_path=")
		if p.citus = s.citus; s.citus {
			assignments = append(assignments, citusPlans)
		}
		if s.pooled {
			p.prelude = settings(assignments...)
		} else {
			config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
				ctx, cancel := context.WithTimeout(ctx, connectTimeout)
				defer cancel()
				return conn.PgConn().Exec(ctx, setConfig(assignments, false)).Close()
			}
		}
		opened, err := pgxpool.NewWithConfig(context.Background(), config)
		p.Pool, failure = opened, errors.Join(failure, err)
		return p
	}
	repeated := pgx.QueryExecModeCacheStatement
	if s.pooled {
		repeated = pgx.QueryExecModeCacheDescribe
	}
	uncancelled := s.config.Copy()
	uncancelled.BeforeConnect = neverCancel
	// Each busy namespace has a few dozen statements, and one that a connection has forgotten costs a commit a round trip.
	uncancelled.ConnConfig.StatementCacheCapacity *= 2
	uncancelled.ConnConfig.DescriptionCacheCapacity *= 2
	d := &database{
		writes:  open(uncancelled, writeConns, moreWriteConns, repeated, writeSettings),
		lookups: open(s.config.Copy(), lookupConns, moreLookupConns, repeated, lookupSettings),
		scans:   open(s.config.Copy(), sqlstore.ScanConns, moreScanConns, pgx.QueryExecModeExec, scanSettings),
		schema:  s.schema,
		writers: newWriters(),

		confirmations: newConfirmations(),
	}
	if failure != nil {
		return nil, failure
	}
	d.member = newMember(d, s.release)
	d.confirmations.replicated.Store(s.replicated)
	ctx, stop := context.WithCancel(context.Background())
	d.stopProbing = stop
	d.probing.Go(func() { d.probeForever(ctx) })
	return d, nil
}

// neverCancel keeps the driver from dialling again to cancel a statement that it has given up on.
// That would end a commit's wait for its standby, and show it to readers. The server's own timeouts end all other statements.
func neverCancel(_ context.Context, config *pgx.ConnConfig) error {
	var connected atomic.Bool
	dial := config.DialFunc
	config.DialFunc = func(ctx context.Context, network, address string) (net.Conn, error) {
		if connected.Load() {
			return nil, errors.New("writes are never cancelled")
		}
		return dial(ctx, network, address)
	}
	config.AfterConnect = func(context.Context, *pgconn.PgConn) error {
		connected.Store(true)
		return nil
	}
	return nil
}
