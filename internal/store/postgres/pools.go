package postgres

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

var (
	// A prepared statement keeps its plan while its table grows from nothing, so it must never plan to scan.
	indexPlans = []string{"enable_seqscan=off", "enable_bitmapscan=off", "enable_sort=off", "jit=off", "plan_cache_mode=force_generic_plan"}

	writeSettings = append([]string{
		timeout("idle_in_transaction_session", idleTimeout), timeout("lock", lockTimeout), timeout("statement", statementTimeout),
	}, indexPlans...)

	readTimeouts   = []string{timeout("idle_in_transaction_session", idleTimeout), timeout("statement", sqlstore.ReadTimeout)}
	lookupSettings = append(indexPlans, readTimeouts...)
	surveySettings = append(readTimeouts, "jit=off", "max_parallel_workers_per_gather=0", "random_page_cost=1.5")
)

const durableCommit = `CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END`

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
}

func (s *server) openPools() (*database, error) {
	var failure error
	open := func(size int32, mode pgx.QueryExecMode, assignments []string) (p pool) {
		config := s.config.Copy()
		config.MaxConns, config.ConnConfig.DefaultQueryExecMode = size, mode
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
	d := &database{
		writes:  open(writeConns, repeated, writeSettings),
		lookups: open(lookupConns, repeated, lookupSettings),
		surveys: open(surveyConns, pgx.QueryExecModeExec, surveySettings),
		writers: make(chan writer, writeConns),
	}
	for range writeConns {
		d.writers <- writer{id: rand.Int64()}
	}
	return d, failure
}
