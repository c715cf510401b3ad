package database

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

// resetSession is what DISCARD ALL does. Unlike that it can share a message with the end of a transaction,
// and so reaches the same session behind a pooler.
const resetSession = `; CLOSE ALL; SET SESSION AUTHORIZATION DEFAULT; RESET ALL; DEALLOCATE ALL; UNLISTEN *;
	SELECT pg_catalog.pg_advisory_unlock_all(); DISCARD TEMP; DISCARD SEQUENCES`

// holdsStore knows a store by its tables, which any user can list. An address would not do: a database has many,
// counting its poolers, its standbys and its workers under Citus.
const holdsStore = `SELECT EXISTS (SELECT FROM pg_catalog.pg_class
	WHERE relname IN ('runs', 'tasks', 'work', 'handouts', 'outbox', 'plans') GROUP BY relnamespace HAVING count(*) = 6)`

var errOwnDatabase = errors.New("it leads to a database that Attacca stores its runs in")

type postgresPool struct {
	config *pgxpool.Config
	// prelude follows each BEGIN.
	prelude string

	mu   sync.Mutex
	pool *pgxpool.Pool
}

// postgresPrelude fixes how statements are read and values are written, whatever the database's defaults are.
func postgresPrelude(limit time.Duration, searchPath string) string {
	prelude := fmt.Sprintf(`; SET LOCAL statement_timeout = %[1]d; SET LOCAL idle_in_transaction_session_timeout = %[1]d;
		SET LOCAL standard_conforming_strings = on; SET LOCAL DateStyle = ISO; SET LOCAL IntervalStyle = iso_8601;
		SET LOCAL bytea_output = hex; SET LOCAL extra_float_digits = 3`, limit.Milliseconds())
	if searchPath == "" {
		return prelude
	}
	return prelude + `; SELECT pg_catalog.set_config('search_path', E'` + strings.NewReplacer(`\`, `\\`, `'`, `''`).Replace(searchPath) + `', true)`
}

func refuseOwnDatabase(ctx context.Context, conn *pgx.Conn) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	var holds bool
	if err := conn.QueryRow(ctx, holdsStore, pgx.QueryExecModeExec).Scan(&holds); err != nil || !holds {
		return err
	}
	return errOwnDatabase
}

func (p *postgresPool) acquire(ctx context.Context) (_ *pgxpool.Conn, err error) {
	p.mu.Lock()
	if p.pool == nil {
		p.pool, err = pgxpool.NewWithConfig(context.Background(), p.config)
	}
	pool := p.pool
	p.mu.Unlock()
	if err != nil {
		return nil, err
	}
	return pool.Acquire(ctx)
}

func (p *postgresPool) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.pool != nil {
		p.pool.Close()
	}
}

// Postgres runs a transaction, which commits if it is ReadWrite and use returns nil. The context of use has the time limit.
// If use fails it may leave rows unread.
func (c *Connection) Postgres(ctx context.Context, mode Mode, use func(context.Context, *pgx.Conn) error) error {
	if c.postgres == nil {
		return fault.Invalid("the connection %s is not to PostgreSQL", c.name)
	}
	return c.inTurn(ctx, func() error {
		working, cancel := context.WithTimeoutCause(ctx, c.limits.SQLTime, c.tooSlow())
		defer cancel()
		pooled, err := c.postgres.acquire(working)
		if errors.Is(err, errOwnDatabase) {
			return fault.Invalid("the connection %s cannot be used: %v", c.name, errOwnDatabase)
		} else if err != nil {
			return c.cannotConnect(err)
		}
		defer pooled.Release() // which closes a session that is busy or still in its transaction
		conn, begin := pooled.Conn().PgConn(), "BEGIN READ ONLY"
		if mode == ReadWrite {
			begin = "BEGIN"
		}
		if err = conn.Exec(working, begin+c.postgres.prelude).Close(); err == nil {
			err = use(working, pooled.Conn())
		}
		if _, tooLarge := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); tooLarge {
			err = c.TooLarge()
		} else if err != nil && working.Err() != nil {
			err = context.Cause(working)
		}
		if err == nil && mode == ReadWrite {
			return c.commitPostgres(ctx, conn)
		}
		if !conn.IsBusy() {
			_, _ = endTransaction(ctx, conn, "ROLLBACK", connectTimeout) // if that fails, closing the session does the same
		}
		return err
	})
}

func (c *Connection) commitPostgres(ctx context.Context, conn *pgconn.PgConn) error {
	outcome, err := endTransaction(ctx, conn, "COMMIT", c.limits.SQLTime)
	refusal, answered := errors.AsType[*pgconn.PgError](err)
	switch {
	case outcome == "COMMIT":
		return nil
	case outcome != "":
		return pgx.ErrTxCommitRollback
	case answered && refusal.SeverityUnlocalized == "ERROR" && !strings.HasPrefix(refusal.Code, "08"): // 08 is a pooler's lost connection
		return err
	}
	return inDoubt(commitLost, err)
}

// endTransaction returns the tag of the command, if that was answered. A session that it cannot reset, it closes.
func endTransaction(ctx context.Context, conn *pgconn.PgConn, command string, limit time.Duration) (outcome string, err error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	results, err := conn.Exec(ctx, command+resetSession).ReadAll()
	if err != nil {
		_ = conn.Close(ctx)
	}
	if len(results) > 0 {
		outcome = results[0].CommandTag.String()
	}
	return outcome, err
}
