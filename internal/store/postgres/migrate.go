package postgres

import (
	"context"
	"embed"
	"io/fs"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

//go:embed migrations/*.sql
var embedded embed.FS

var migrations, _ = fs.Sub(embedded, "migrations") // only a bad path fails

// migrate brings the schema up to date, one node at a time. The lock is held by a transaction on a connection
// of its own, since a pooler would not keep a session's. Those who wait hold nothing, and so leave it its connections.
func (s *server) migrate(ctx context.Context) error {
	conn, err := s.connect(ctx)
	if err != nil {
		return err
	}
	defer hangUp(conn)
	for {
		version, err := schemaVersion(ctx, conn)
		if err != nil {
			return err
		}
		if version == sqlstore.LatestVersion(migrations) {
			_, err := conn.Exec(ctx, pruneReceipts)
			return err
		}
		locked := false
		err = pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
			if _, err := tx.Exec(ctx, liftTimeouts, true); err != nil {
				return err
			}
			err := tx.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock($1)`, lockID("migration")).Scan(&locked)
			if err != nil || !locked {
				return err
			}
			return s.applyMigrations(ctx)
		})
		if err != nil || locked {
			return err
		}
		if !backoff.Sleep(ctx, 50*time.Millisecond) {
			return ctx.Err()
		}
	}
}

// schemaVersion returns 0 for a database without tables, and refuses one that is too new.
func schemaVersion(ctx context.Context, conn *pgx.Conn) (int64, error) {
	var exists bool
	if err := conn.QueryRow(ctx, `SELECT to_regclass($1) IS NOT NULL`, sqlstore.VersionTable).Scan(&exists); err != nil || !exists {
		return 0, err
	}
	var version int64
	if err := conn.QueryRow(ctx, sqlstore.SelectVersion).Scan(&version); err != nil {
		return 0, err
	}
	return version, sqlstore.RefuseNewer(version, migrations)
}

func (s *server) applyMigrations(ctx context.Context) error {
	db := stdlib.OpenDB(*s.config.ConnConfig, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) (err error) {
		if !s.pooled {
			_, err = conn.Exec(ctx, liftTimeouts, false)
		}
		return err
	}))
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, migrations,
		goose.WithTableName(sqlstore.VersionTable), goose.WithDisableGlobalRegistry(true))
	if err == nil {
		_, err = provider.Up(ctx)
	}
	return err
}
