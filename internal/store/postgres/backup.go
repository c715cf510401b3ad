package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

// copyTimeout is for a round trip that carries a whole table.
const copyTimeout = 24 * time.Hour

var copySettings = settings(hearWarnings) + ", " + durableCommit

// Backup writes one instant of the default namespace to a new file, while nodes may go on using it.
// The file is the same as sqlite.Backup's, and appears whole or not at all. Progress is in rows.
func Backup(ctx context.Context, url, file string, objects sqlstore.Opener, progress func(done, total int64)) error {
	return Snapshot(ctx, url, func(s sqlstore.Instant) error { return s.Backup(store.DefaultNamespace, file, objects, progress) })
}

// Snapshot lets use see all the stores of a database at one instant, while nodes may go on using them.
func Snapshot(ctx context.Context, url string, use func(sqlstore.Instant) error) error {
	server, err := reachToRead(ctx, url)
	if err != nil {
		return err
	}
	return server.transact(ctx, "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", func(home *session) error {
		if err := refuseOtherVersion(home); err != nil {
			return err
		}
		home.Query("SAVEPOINT begun", nil)
		if err := home.Flush(); err != nil {
			return err
		}
		return use(snapshot{home})
	})
}

func refuseOtherVersion(from *session) error {
	switch version, err := schemaVersion(from); {
	case err != nil:
		return fmt.Errorf("read the PostgreSQL database: %w", err)
	case version == 0:
		return errors.New("the PostgreSQL database holds no Attacca data")
	case version < sqlstore.LatestVersion(migrations):
		return errors.New("the PostgreSQL database is of an older release: back it up with that release")
	default:
		return refuseNewer(version)
	}
}

// refuseNewer is for a copy, which would miss what a later format has added.
func refuseNewer(version int64) error {
	if err := sqlstore.RefuseNewer(version, migrations); err != nil {
		return fmt.Errorf("read the PostgreSQL database: %w", err)
	}
	return nil
}

type snapshot struct{ home *session }

func (s snapshot) Home() sqlstore.Session { return s.home }

func (s snapshot) Backup(namespace, file string, objects sqlstore.Opener, progress sqlstore.Progress) (err error) {
	// Going back outlives a failure, and frees the tables' locks, of which a transaction can hold only so many.
	defer func() {
		back := s.in(s.home.schema)
		back.Query("ROLLBACK TO SAVEPOINT begun", nil)
		err = cmp.Or(err, back.Flush())
	}()
	from := s.in(s.home.schema)
	if namespace != store.DefaultNamespace {
		if from.schema, err = findSchema(from, namespace); err == nil {
			err = refuseOtherVersion(from)
		}
		if err != nil {
			return err
		}
	}
	return sqlite.WriteBackup(from.ctx, file, objects, func(to sqlstore.Session) error { return sqlstore.Copy(from.ctx, from, to, progress) })
}

func (s snapshot) in(other schema) *session {
	return &session{ctx: s.home.ctx, conn: s.home.conn, schema: other, timeout: s.home.timeout}
}

// Load copies a store, all or nothing, into a namespace that has no data, which it creates if need be. Progress is in rows.
func Load(ctx context.Context, from sqlstore.Session, url, namespace string, progress sqlstore.Progress) error {
	server, err := reach(ctx, url)
	if err == nil {
		server, err = server.in(ctx, namespace, true)
	}
	if err != nil {
		return err
	}
	if err := server.migrate(ctx); err != nil {
		return fmt.Errorf("open the PostgreSQL database: %w", err)
	}
	return server.transact(ctx, "BEGIN ISOLATION LEVEL READ COMMITTED", func(to *session) error {
		if err := refuseOtherVersion(to); err != nil {
			return err
		}
		// Look before locking too, so that naming a database in use by mistake does not hold up its nodes.
		if err := refuseData(to); err != nil {
			return err
		}
		for _, table := range sqlstore.Tables {
			to.Query("LOCK TABLE "+table.Name, nil)
		}
		if err := refuseData(to); err != nil {
			return err
		}
		if err := sqlstore.Copy(ctx, from, to, progress); err != nil {
			return err
		}
		// In one statement, Citus would set the worker's sequence and not the coordinator's.
		var lastLog int64
		to.Query(`SELECT max(id) FROM logs`, sqlstore.Into(&lastLog))
		if err := to.Flush(); err != nil {
			return err
		}
		to.Query(`SELECT setval(pg_get_serial_sequence($1, 'id'), $2, false)`, nil, to.schema.quoted+".logs", lastLog+1)
		for _, table := range sqlstore.Tables {
			to.Query("ANALYZE "+table.Name, nil)
		}
		return nil
	})
}

func refuseData(session sqlstore.Session) error {
	used, err := sqlstore.HoldsData(session)
	if err == nil && used {
		return errors.New("the PostgreSQL database already has Attacca data: use an empty database")
	}
	return err
}

// transact runs a long transaction on a connection of its own.
func (s *server) transact(ctx context.Context, begin string, work func(*session) error) error {
	conn, err := s.connect(ctx)
	if err != nil {
		return err
	}
	defer hangUp(conn)
	tx := &session{ctx: ctx, conn: conn, schema: s.schema, timeout: copyTimeout}
	tx.Query(begin, nil)
	tx.Query(liftTimeouts, nil, true)
	tx.Query(copySettings, nil)
	if err := tx.Flush(); err != nil {
		return err
	}
	if err := work(tx); err != nil {
		return err
	}
	if err := tx.Flush(); err != nil {
		return err
	}
	return tx.commit()
}
