package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"modernc.org/sqlite"

	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

// pagesPerStep is how much is copied between reports of progress.
const pagesPerStep = 2048

// Backup writes one instant of a folder's store to a new file, while a server may go on using it.
// The file appears whole or not at all. Progress is in pages.
func Backup(ctx context.Context, dir, file string, progress func(done, total int64)) error {
	path, err := databaseIn(dir)
	if err != nil {
		return err
	}
	return writeNew(file, func(draft string) error { return copyPages(ctx, source(path, "query_only(1)"), draft, progress) })
}

// Restore checks a backup and makes it the store of a folder, which must have neither a store nor a server.
// Progress is in pages.
func Restore(ctx context.Context, file, dir string, progress func(done, total int64)) error {
	backup, _, err := verify(ctx, file)
	if err != nil {
		return err
	}
	dir, lock, err := holdFolder(dir)
	if err != nil {
		return err
	}
	defer lock.Close()
	path := filepath.Join(dir, databaseName)
	// A log that was left behind would be replayed over the restored file.
	for _, name := range []string{path, path + "-wal"} {
		if _, err := os.Lstat(name); err == nil {
			return fmt.Errorf("the data folder already has data in %s: restore into an empty folder", name)
		}
	}
	return writeNew(path, func(draft string) error { return copyPages(ctx, backup, draft, progress) })
}

// WriteBackup makes a new backup file of what fill puts in an empty store.
func WriteBackup(ctx context.Context, file string, fill func(sqlstore.Session) error) error {
	return writeNew(file, func(draft string) error {
		if err := migrate(ctx, draft, "off", draftPragmas...); err != nil {
			return err
		}
		return visit(context.Background(), source(draft, draftPragmas...), fill)
	})
}

// ReadBackup checks a backup file and lets read see its store.
func ReadBackup(ctx context.Context, file string, read func(sqlstore.Session) error) error {
	backup, version, err := verify(ctx, file)
	if err != nil {
		return err
	}
	if version != sqlstore.LatestVersion(migrations) {
		return fmt.Errorf("the backup %s is from an older release: restore it into a folder, then migrate that folder", file)
	}
	return visit(context.Background(), backup, read)
}

// ReadFolder lets read see a folder's store, and keeps servers out of the folder meanwhile.
func ReadFolder(ctx context.Context, dir string, read func(sqlstore.Session) error) error {
	if _, err := databaseIn(dir); err != nil {
		return err
	}
	s, err := Open(ctx, dir, Options{})
	if err != nil {
		return err
	}
	err = s.db.lookups.use(ctx, func(c *conn) error { return c.within(context.Background(), "BEGIN", false, read) })
	return errors.Join(err, s.Close())
}

func databaseIn(dir string) (string, error) {
	path, err := filepath.Abs(filepath.Join(dir, databaseName))
	if err == nil {
		_, err = os.Stat(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("the folder %s holds no Attacca data: it has no %s", dir, databaseName)
	}
	return path, err
}

// visit runs work in a transaction on a connection of its own.
func visit(ctx context.Context, source string, work func(sqlstore.Session) error) error {
	c, err := connect(source)
	if err != nil {
		return err
	}
	return errors.Join(c.within(ctx, "BEGIN", false, work), c.close())
}

// verify checks that a file is an undamaged store that this release knows, and returns its source and schema version.
func verify(ctx context.Context, file string) (backup string, version int64, err error) {
	path, err := filepath.Abs(file)
	if err == nil {
		_, err = os.Stat(path)
	}
	if err != nil {
		return "", 0, fmt.Errorf("read the backup: %w", err)
	}
	backup = source(path) + "&mode=ro"
	err = visit(ctx, backup, func(session sqlstore.Session) error {
		session.Query(sqlstore.SelectVersion, sqlstore.Into(&version))
		session.Query("PRAGMA integrity_check(1)", func(row sqlstore.Row) error {
			if row.Text(0) != "ok" {
				return errors.New(row.Text(0))
			}
			return nil
		})
		return session.Flush()
	})
	if err != nil && ctx.Err() == nil {
		return "", 0, fmt.Errorf("%s is damaged, or is not an Attacca backup: %w", file, err)
	}
	if err := sqlstore.RefuseNewer(version, migrations); err != nil {
		return "", 0, fmt.Errorf("read the backup %s: %w", file, err)
	}
	return backup, version, ctx.Err()
}

// A draft needs no journal, since it is thrown away after any failure and synced before it gets its name.
var draftPragmas = []string{"journal_mode(off)", "synchronous(off)", "cache_size(-65536)"}

func copyPages(ctx context.Context, from, draft string, progress sqlstore.Progress) error {
	err := visit(context.Background(), from, func(session sqlstore.Session) error {
		// The first read fixes the transaction's instant. Without it, each of a server's commits would restart the copy.
		session.Query(sqlstore.SelectVersion, nil)
		if err := session.Flush(); err != nil {
			return err
		}
		backup, err := session.(*conn).raw.(interface {
			NewBackup(string) (*sqlite.Backup, error)
		}).NewBackup(source(draft, draftPragmas...))
		if err != nil {
			return err
		}
		for more := true; more && err == nil; {
			if err = ctx.Err(); err == nil {
				more, err = backup.Step(pagesPerStep)
				progress.Report(int64(backup.PageCount()-backup.Remaining()), int64(backup.PageCount()))
			}
		}
		return errors.Join(err, backup.Finish())
	})
	if err != nil {
		return err
	}
	// The copy inherits WAL mode, in which it could not be read from a read-only disk.
	return visit(ctx, source(draft, "journal_mode(delete)"), sqlstore.Session.Flush)
}
