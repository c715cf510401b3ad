// Package sqlite is the store of a single server: one file in a folder that the server holds.
package sqlite

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"

	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

const (
	lowSpaceBytes = 64 << 20
	spaceMaxAge   = 500 * time.Millisecond
)

// Options holds the settings of a store. The zero value is right for a server.
type Options struct{}

// Store is a store.Store on SQLite.
type Store struct {
	*sqlstore.Store
	db *database
	// dir is unset in memory.
	dir string
	// held is true if this process has locked the data folder. The default namespace's store has the lock.
	held  bool
	lock  *flock.Flock
	space atomic.Pointer[spaceReading]

	scrubber scrubber
	// deleting is held while a content is deleted.
	deleting sync.Mutex
}

var _ store.Store = (*Store)(nil)

// Open opens the store in a folder, which it creates if need be and holds until Close.
func Open(ctx context.Context, dir string, _ Options) (*Store, error) {
	if err := refuseLoss(ctx, dir); err != nil {
		return nil, err
	}
	dir, lock, err := lockFolder(dir)
	if err != nil {
		return nil, err
	}
	s, err := openFolder(ctx, dir)
	if err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	s.lock = lock
	return s, nil
}

// openFolder opens the store in a folder that no other process may use meanwhile.
func openFolder(ctx context.Context, dir string) (*Store, error) {
	useFdatasync()
	path := filepath.Join(dir, databaseName)
	pageBytes, err := migrate(ctx, path, "wal", "synchronous(full)", overwriteDeleted)
	if err == nil {
		err = markFolder(dir)
	}
	if err != nil {
		return nil, fmt.Errorf("open %s: %w", path, explainDamage(err))
	}
	db := openFile(path, pageBytes)
	s := &Store{Store: sqlstore.New(db), db: db, dir: dir, held: true}
	s.scrubber.pending.Store(has(dir, databaseName+"-wal")) // the last server may have died before it scrubbed
	return s, nil
}

// useFdatasync is as durable as fsync, less the file's timestamps. It fails only where SQLite has another way to flush.
var useFdatasync = sync.OnceFunc(func() { _, _ = sqlite.Fdatasync(true) })

// OpenExisting is Open for a folder that must have a store.
func OpenExisting(ctx context.Context, dir string) (*Store, error) {
	if _, err := databaseIn(dir); err != nil {
		return nil, err
	}
	return Open(ctx, dir, Options{})
}

// OpenMemory opens an empty store that lasts until Close. It starts no goroutine, and no clock affects its answers.
func OpenMemory(ctx context.Context) (*Store, error) {
	db := openMemory()
	if err := db.Write(ctx, createSchema); err != nil {
		return nil, errors.Join(err, db.shut(errClosed))
	}
	return &Store{Store: sqlstore.New(db), db: db}, nil
}

// Recycle takes the place of closing a store in memory and opening another. The new one has its statements prepared already.
func (s *Store) Recycle(ctx context.Context) (*Store, error) {
	if s.dir != "" {
		return nil, errors.New("only a store in memory can be recycled")
	}
	err := s.db.Write(ctx, func(session sqlstore.Session) error {
		for _, table := range tablesIn(session) {
			session.Query("DELETE FROM "+table, nil)
		}
		session.Query("INSERT INTO metadata (id, revision) VALUES (1, 1)", nil) // the only row of a new schema
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.db.calm.End()
	return &Store{Store: sqlstore.New(s.db), db: s.db}, nil
}

func tablesIn(session sqlstore.Session) (tables []string) {
	session.Query("SELECT name FROM sqlite_schema WHERE type = 'table'", func(row sqlstore.Row) error {
		tables = append(tables, row.Text(0))
		return nil
	})
	return tables
}

// Close waits for the calls under way and lets go of the folder.
func (s *Store) Close() error {
	err := s.db.shut(errClosed)
	if s.lock != nil {
		err = errors.Join(err, s.lock.Close())
	}
	return err
}

// Shared implements store.Cluster. A folder has one server, but several engines may use a store in memory.
func (s *Store) Shared() bool { return !s.held }

// Now implements store.Cluster.
func (s *Store) Now() int64 { return time.Now().UnixMilli() }

// Announce implements store.Cluster. There is no other node to tell.
func (s *Store) Announce([]string) {}

// Listen implements store.Cluster. There is no other node to hear.
func (s *Store) Listen(ctx context.Context, _ func(topic string)) { <-ctx.Done() }

// Far implements store.Cluster.
func (s *Store) Far() bool { return false }

// Hears implements store.Cluster.
func (s *Store) Hears() bool { return false }

type spaceReading struct {
	at  time.Time
	low bool
}

// LowOnSpace implements store.Cluster.
func (s *Store) LowOnSpace() bool {
	if s.dir == "" {
		return false
	}
	reading := s.space.Load()
	if reading == nil || time.Since(reading.at) > spaceMaxAge {
		free, err := freeBytes(s.dir)
		reading = &spaceReading{at: time.Now(), low: err == nil && free < lowSpaceBytes}
		s.space.Store(reading)
	}
	return reading.low
}

var errLocked = errors.New("in use by another Attacca process")

// OpenBeside opens a folder's store for a short command, even if a server holds the folder. The command may write
// only what that server does not cache. Unless create is set, the store must exist.
func OpenBeside(ctx context.Context, dir string, create bool) (*Store, error) {
	path, err := databaseIn(dir)
	if err != nil && !create {
		return nil, err
	}
	if s, err := Open(ctx, dir, Options{}); !errors.Is(err, errLocked) {
		return s, err
	}
	if err != nil {
		return nil, err
	}
	db := openFile(path, newPageBytes)
	// A busy server leaves only short gaps between its transactions.
	db.writer.source = source(path, "busy_timeout(60000)", "synchronous(full)", overwriteDeleted)
	return &Store{Store: sqlstore.New(db), db: db, dir: filepath.Dir(path)}, nil
}
