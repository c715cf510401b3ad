package sqlite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

const (
	// maxStandstill is how long a server's writes may be held up at a time. It is well below busyMillis, after which they fail.
	maxStandstill = 300 * time.Millisecond
	// standstillTries are a second apart.
	standstillTries = 60
)

// Snapshot lets use see all the stores of a folder at one instant, while a server may go on using them.
// The files have no transaction in common, so it holds up every writer for as long as it takes to begin a read of each.
func Snapshot(ctx context.Context, dir string, use func(sqlstore.Instant) error) error {
	names, err := Namespaces(dir)
	if err != nil {
		return err
	}
	s := &snapshot{ctx: ctx, files: map[string]*snapshotFile{}, failures: map[string]error{}}
	defer s.close()
	for _, name := range append(names, store.DefaultNamespace) {
		file := new(snapshotFile)
		if s.failures[name] = file.open(ctx, FolderOf(dir, name), names != nil); s.failures[name] == nil {
			s.files[name] = file
		} else {
			file.close()
		}
	}
	if err := cmp.Or(s.failures[store.DefaultNamespace], s.begin()); err != nil {
		return err
	}
	return use(s)
}

type snapshot struct {
	ctx   context.Context
	files map[string]*snapshotFile
	// failures say why a store is not among the files.
	failures map[string]error
}

type snapshotFile struct {
	// locker is nil if there is only one file.
	reader, locker *conn
	version        int64
	contents       contents
	// unpin is nil once the contents may be deleted again.
	unpin func()
}

func (f *snapshotFile) open(ctx context.Context, dir string, lock bool) error {
	path, err := databaseIn(dir)
	if err == nil {
		err = refuseLoss(ctx, dir)
	}
	f.contents = contentsIn(dir)
	if err == nil {
		f.unpin, err = f.contents.pin(ctx)
	}
	if err == nil {
		f.reader, err = connect(source(path) + readOnly)
	}
	if err == nil && lock {
		f.locker, err = connect(source(path))
	}
	if err == nil && lock {
		err = f.locker.do("PRAGMA busy_timeout = 0", sqlstore.SelectVersion)
	}
	if err != nil {
		return err
	}
	return f.reader.within(ctx, "", true, only(sqlstore.SelectVersion, sqlstore.Into(&f.version)))
}

func (f *snapshotFile) close() {
	for _, c := range []*conn{f.reader, f.locker} {
		if c != nil {
			_ = c.close() // it has written nothing
		}
	}
	if f.unpin != nil {
		f.unpin()
	}
	f.reader, f.locker, f.unpin = nil, nil, nil
}

// do runs statements that may begin or end a transaction.
func (c *conn) do(statements ...string) error {
	return c.within(context.Background(), "", true, func(session sqlstore.Session) error {
		for _, sql := range statements {
			session.Query(sql, nil)
		}
		return session.Flush()
	})
}

func (s *snapshot) begin() error {
	for range standstillTries {
		if err := s.beginAtStandstill(); !errors.Is(err, fault.ErrUnavailable) {
			return err
		}
		if !backoff.Sleep(s.ctx, time.Second) {
			return s.ctx.Err()
		}
	}
	return errors.New("the server left no moment at which no namespace was writing: try again when it is less busy")
}

func (s *snapshot) beginAtStandstill() error {
	deadline := time.Now().Add(maxStandstill)
	for _, file := range s.files {
		if file.locker == nil {
			continue
		}
		err := file.locker.do("BEGIN IMMEDIATE")
		for errors.Is(err, fault.ErrUnavailable) && time.Now().Before(deadline) {
			time.Sleep(50 * time.Microsecond) // a busy server leaves only short gaps
			err = file.locker.do("BEGIN IMMEDIATE")
		}
		if err != nil {
			return err
		}
		defer file.locker.do("ROLLBACK") //nolint:errcheck // it has written nothing
	}
	for _, file := range s.files {
		if err := file.reader.do("BEGIN", sqlstore.SelectVersion); err != nil {
			return fmt.Errorf("begin to read: %s", err.Error()) // no reason to try again, with some begun
		}
	}
	return nil
}

func (s *snapshot) Home() sqlstore.Session { return s.files[store.DefaultNamespace].reader }

func (s *snapshot) Backup(namespace, to string, objects sqlstore.Opener, progress sqlstore.Progress) error {
	file := s.files[namespace]
	if file == nil {
		return cmp.Or(s.failures[namespace], store.ErrNoNamespace)
	}
	defer file.close()
	if file.version != sqlstore.LatestVersion(migrations) {
		return errors.New("the store is of another release: back it up with that release")
	}
	return file.reader.within(s.ctx, "", true, func(from sqlstore.Session) error {
		if err := checkSession(from, "quick_check"); err != nil {
			return err
		}
		return WriteBackup(s.ctx, to, objects, func(to sqlstore.Session) error {
			return sqlstore.Copy(s.ctx, withContents{from, file.contents}, to, progress)
		})
	})
}

func (s *snapshot) close() {
	for _, file := range s.files {
		file.close()
	}
}
