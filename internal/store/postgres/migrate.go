package postgres

import (
	"bytes"
	"context"
	"embed"
	"io/fs"
	"testing/fstest"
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

const migrationLock = "migration"

// alone runs a job that opens connections beside the pools. A node runs one at a time, so that their number is bounded.
func (s *server) alone(ctx context.Context, job func() error) error {
	select {
	case s.jobs <- struct{}{}:
		defer func() { <-s.jobs }()
		return job()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// migrate brings the schema up to date, one node at a time. The lock is held by a transaction on a connection
// of its own, since a pooler would not keep a session's. Those who wait hold nothing, and so leave it its connections.
func (s *server) migrate(ctx context.Context) error {
	for {
		done := false
		err := s.alone(ctx, func() error {
			return s.transact(ctx, "BEGIN ISOLATION LEVEL READ COMMITTED", func(tx *session) (err error) {
				if done, err = tidyIfCurrent(tx); err != nil || done {
					return err
				}
				tx.Query(`SELECT pg_try_advisory_xact_lock($1)`, func(row sqlstore.Row) error {
					done = row[0] == true
					return nil
				}, s.schema.lockID(migrationLock))
				if err := tx.Flush(); err != nil || !done {
					return err
				}
				return s.applyMigrations(ctx)
			})
		})
		if err != nil || done {
			return err
		}
		if !backoff.Sleep(ctx, 100*time.Millisecond) {
			return ctx.Err()
		}
	}
}

// tidyIfCurrent reports whether a schema is up to date, and if so deletes its old receipts.
func tidyIfCurrent(s *session) (bool, error) {
	if version, err := schemaVersion(s); err != nil || version != sqlstore.LatestVersion(migrations) {
		return false, err
	}
	s.Query(pruneReceipts, nil)
	return true, s.Flush()
}

// schemaVersion returns 0 for a schema without tables, and refuses one that is too new.
func schemaVersion(s *session) (version int64, err error) {
	if exists, err := s.hasTable(sqlstore.VersionTable); err != nil || !exists {
		return 0, err
	}
	s.Query(sqlstore.SelectVersion, sqlstore.Into(&version))
	if err := s.Flush(); err != nil {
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
	db.SetMaxOpenConns(1)
	scripts, versions := migrations, sqlstore.VersionTable
	if s.namespaced {
		scripts, versions = migrationsIn(s.schema), s.schema.name+"."+versions
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, db, scripts, goose.WithTableName(versions), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	return sqlstore.Migrate(ctx, provider, migrations)
}

// migrationsIn returns the migrations, each of which first chooses a schema for its own transaction.
func migrationsIn(in schema) fs.FS {
	const up = "-- +goose Up"
	scripts := fstest.MapFS{}
	names, _ := fs.Glob(migrations, "*.sql") // only a bad pattern fails
	for _, name := range names {
		script, _ := fs.ReadFile(migrations, name) // it is embedded
		_, statements, _ := bytes.Cut(script, []byte(up))
		scripts[name] = &fstest.MapFile{Data: append([]byte(up+"\nSET LOCAL search_path = "+in.quoted+";"), statements...)}
	}
	return scripts
}
