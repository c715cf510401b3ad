package postgres

import (
	"context"
	"embed"
	"io/fs"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

//go:embed migrations/*.sql
var embedded embed.FS

var migrations, _ = fs.Sub(embedded, "migrations") // only a bad path fails

// release is all that tells one release's store from another's.
type release struct {
	migrations fs.FS
	oldestPeer int64
	lease      leaseTimes
}

var thisRelease = release{migrations, store.OldestPeerFormat, usualLease}

func (r release) format() int64 { return sqlstore.LatestVersion(r.migrations) }

const (
	migrationLock = "migration"
	// lockPatience is how long a migration waits for a table before it tries again later, since writes queue behind it.
	lockPatience = 200 * time.Millisecond
)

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
			format, err := s.format(ctx)
			if done = format >= s.release.format(); err != nil || done {
				return err
			}
			return s.transact(ctx, "BEGIN ISOLATION LEVEL READ COMMITTED", func(holder *session) (err error) {
				if done, err = tryMigrationLock(holder); err != nil || !done {
					return err
				}
				return s.migrateLocked(ctx)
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

// tryMigrationLock must be all that its transaction does. A concurrent index build waits for every snapshot, and a query keeps
// one until a plain statement follows it, or on Citus's workers to the end.
func tryMigrationLock(holder *session) (taken bool, err error) {
	holder.Query(`SELECT pg_try_advisory_xact_lock($1)`, func(row sqlstore.Row) error {
		taken = row[0] == true
		return nil
	}, holder.schema.lockID(migrationLock))
	if err := holder.Flush(); err != nil {
		return false, err
	}
	return taken, holder.conn.PgConn().Exec(holder.ctx, "SELECT").Close()
}

// format is tidy, in a transaction of its own.
func (s *server) format(ctx context.Context) (format int64, err error) {
	err = s.transact(ctx, "BEGIN ISOLATION LEVEL READ COMMITTED", func(tx *session) (err error) {
		format, err = s.release.tidy(tx)
		return err
	})
	return format, err
}

func (s *server) migrateLocked(ctx context.Context) error {
	from, err := s.format(ctx)
	if err != nil || from >= s.release.format() {
		return err
	}
	if s.namespaced {
		return s.applyMigrations(ctx, from)
	}
	if err := s.shutOutOldNodes(ctx, from); err != nil {
		return err
	}
	if err := s.applyMigrations(ctx, from); err != nil || from >= store.FirstListedFormat {
		return err
	}
	return s.shutOutOldNodes(ctx, s.release.format())
}

// tidy returns a schema's format, and deletes its old receipts if it lacks no migration.
// The list of nodes says whether this release may use a later format.
func (r release) tidy(s *session) (format int64, err error) {
	if format, err = schemaVersion(s); err != nil || format < r.format() {
		return format, err
	}
	s.Query(pruneReceipts, nil)
	return format, s.Flush()
}

// schemaVersion returns 0 for a schema without tables.
func schemaVersion(s *session) (version int64, err error) {
	if exists, err := s.hasTable(sqlstore.VersionTable); err != nil || !exists {
		return 0, err
	}
	s.Query(sqlstore.SelectVersion, sqlstore.Into(&version))
	err = s.Flush()
	return version, err
}

func (s *server) applyMigrations(ctx context.Context, from int64) error {
	db := stdlib.OpenDB(*s.config.ConnConfig, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) (err error) {
		if !s.pooled {
			_, err = conn.Exec(ctx, liftTimeouts, false)
		}
		return err
	}))
	defer db.Close()
	db.SetMaxOpenConns(2) // goose keeps one, idle, while a migration runs outside a transaction
	migrator := sqlstore.Migrator{Dialect: goose.DialectPostgres, DB: db, Versions: sqlstore.VersionTable, Again: func(err error) bool {
		return failedWith(err, lockNotAvailable, deadlock) && backoff.Sleep(ctx, 5*lockPatience)
	}}
	if s.namespaced {
		migrator.Versions = s.schema.name + "." + migrator.Versions
	}
	return migrator.Migrate(ctx, slice.Map(sqlstore.ReadMigrations(s.release.migrations), func(m sqlstore.Migration) sqlstore.Migration {
		return s.adapt(m, from)
	}))
}

// adapt fits a migration to the schema, which has some format. A statement outside a transaction has no search path
// through a pooler, and so has ${schema} before its names.
func (s *server) adapt(m sqlstore.Migration, from int64) sqlstore.Migration {
	edits := []string{"${schema}", s.schema.quoted}
	if from < store.FirstListedFormat { // nobody writes, and a concurrent build would wait for every backup in the database
		edits = append(edits, " CONCURRENTLY ", " ")
	}
	if m.Statements = slice.Map(m.Statements, strings.NewReplacer(edits...).Replace); m.Outside() {
		return m
	}
	m.Settings = []string{"SET LOCAL search_path = " + s.schema.quoted}
	if from >= store.FirstListedFormat {
		m.Settings = append(m.Settings, "SET LOCAL "+timeout("lock", lockPatience))
	} else if from > 0 {
		m.Settings = append(m.Settings, barUnlisted(m.Format)...)
	}
	return m
}
