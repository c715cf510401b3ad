package database

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Fate is what has become of a PostgreSQL transaction.
type Fate int

// The fates.
const (
	Unknowable Fate = iota
	UnderWay
	Committed
	RolledBack
)

// serverLife changes when a server restarts, recovers from a crash or is replaced. It may then give out an id again that never reached its disk.
const serverLife = `pg_catalog.concat_ws('/', extract(epoch FROM pg_catalog.pg_postmaster_start_time()),
	extract(epoch FROM pg_catalog.pg_stat_get_bgwriter_stat_reset_time()))`

const idFromTheFuture = "22023"

// TransactionOf names a session's transaction for FateOf.
func TransactionOf(ctx context.Context, conn *pgx.Conn) (transaction string, err error) {
	err = conn.QueryRow(ctx, `SELECT pg_catalog.txid_current() || ' ' || `+serverLife, pgx.QueryExecModeExec).Scan(&transaction)
	return transaction, err
}

// FateOf asks about a transaction of any session or node.
func (c *Connection) FateOf(ctx context.Context, transaction string) (Fate, error) {
	id, life, _ := strings.Cut(transaction, " ")
	var status, lifeNow string
	err := c.Postgres(ctx, ReadOnly, func(ctx context.Context, conn *pgx.Conn) error {
		const query = `SELECT coalesce(pg_catalog.txid_status($1::bigint), ''), ` + serverLife
		return conn.QueryRow(ctx, query, pgx.QueryExecModeExec, id).Scan(&status, &lifeNow)
	})
	switch refusal, answered := errors.AsType[*pgconn.PgError](err); {
	case answered && refusal.Code == idFromTheFuture:
		return Unknowable, nil
	case status == "in progress":
		return UnderWay, nil
	case status == "aborted": // if that was another with its id, it is gone all the same
		return RolledBack, nil
	case status == "committed" && life == lifeNow:
		return Committed, nil
	}
	return Unknowable, err
}
