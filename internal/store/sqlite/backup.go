package sqlite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"

	"github.com/attacca-engine/attacca/internal/base/disk"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

// pagesPerStep is how much is copied between reports of progress.
const pagesPerStep = 2048

// Backup writes one instant of a folder's store to a new file, while a server may go on using it.
// The file holds only live rows, is checked, and appears whole or not at all. Progress is in stages.
func Backup(ctx context.Context, dir, file string, objects sqlstore.Opener, progress func(done, total int64)) error {
	path, err := databaseIn(dir)
	if err == nil {
		err = refuseLoss(ctx, dir)
	}
	if err != nil {
		return err
	}
	folder := contentsIn(dir)
	release, err := folder.pin(ctx)
	if err != nil {
		return err
	}
	defer release()
	return writeBackup(file, func(draft string) error {
		stages := []func() error{
			func() error { return copyRows(ctx, source(path)+readOnly, draft) },
			func() error { return folder.pack(ctx, draft) },
			func() error { return seal(ctx, draft, objects) },
		}
		for i, stage := range stages {
			if err := stage(); err != nil {
				return fmt.Errorf("back up %s: %w", path, cmp.Or(ctx.Err(), err))
			}
			sqlstore.Progress(progress).Report(int64(i+1), int64(len(stages)))
		}
		return nil
	})
}

// copyRows checks the store first: the copy is built afresh, and so can be sound though pages of the store are not.
func copyRows(ctx context.Context, from, draft string) error {
	if err := checkPages(ctx, from, "quick_check"); err != nil {
		return err
	}
	return run(ctx, from, "VACUUM INTO $1", draft)
}

// writeBackup keeps a file whose pages are sound even if some runs in it are not, since it is all that the others have.
func writeBackup(file string, write func(draft string) error) error {
	var damaged []string
	err := disk.WriteNew(file, func(draft string) error {
		if err := write(draft); err != nil {
			return err
		}
		return visit(context.Background(), source(draft)+readOnly, func(session sqlstore.Session) (err error) {
			var version int64
			if session.Query(sqlstore.SelectVersion, sqlstore.Into(&version)); version == sqlstore.LatestVersion(migrations) {
				damaged, err = sqlstore.DamagedRuns(session)
			}
			return err
		})
	})
	if err == nil && damaged != nil {
		return fmt.Errorf("%s was written, but the store has damaged workflows, among them %s: remove them with archiveWorkflow=false, or restore an earlier backup",
			file, strings.Join(damaged, ", "))
	}
	return err
}

// seal adds a bucket's files to a draft, checks it, and makes it a backup.
func seal(ctx context.Context, draft string, objects sqlstore.Opener) error {
	if err := visit(ctx, source(draft, draftPragmas...), func(session sqlstore.Session) error { return takeObjects(ctx, session, objects) }); err != nil {
		return err
	}
	if err := checkPages(ctx, source(draft)+readOnly, "integrity_check"); err != nil {
		return err
	}
	if err := run(ctx, source(draft, draftPragmas...), markAsBackup); err != nil {
		return err
	}
	return appendChecksum(draft)
}

// Restore checks a backup and makes it the store of a folder, which must have neither a store nor a server.
// Progress is in pages.
func Restore(ctx context.Context, file, dir string, progress func(done, total int64)) error {
	backup, _, err := verify(ctx, file)
	if err != nil {
		return err
	}
	dir, lock, err := lockFolder(dir)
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
	err = disk.WriteNew(path, func(draft string) error {
		if err := copyPages(ctx, backup, draft, progress); err != nil {
			return err
		}
		return contentsIn(dir).unpack(ctx, draft)
	})
	if err != nil {
		return err
	}
	return markFolder(dir)
}

// WriteBackup makes a new backup file of what fill puts in an empty store.
func WriteBackup(ctx context.Context, file string, objects sqlstore.Opener, fill func(sqlstore.Session) error) error {
	return writeBackup(file, func(draft string) error {
		if _, err := migrate(ctx, draft, "off", draftPragmas...); err != nil {
			return err
		}
		if err := visit(context.Background(), source(draft, draftPragmas...), fill); err != nil {
			return err
		}
		return seal(ctx, draft, objects)
	})
}

// ReadBackup checks a backup file and lets read see its store. One from an older release is migrated in a temporary folder.
func ReadBackup(ctx context.Context, file string, read func(sqlstore.Session) error) error {
	backup, version, err := verify(ctx, file)
	if err != nil {
		return err
	}
	if version == sqlstore.LatestVersion(migrations) {
		return visit(context.Background(), backup, read)
	}
	dir, err := os.MkdirTemp("", "attacca-restore-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := copyPages(ctx, backup, filepath.Join(dir, databaseName), nil); err != nil {
		return fmt.Errorf("copy the backup to %s, to bring it up to date: %w", dir, err)
	}
	return ReadFolder(ctx, dir, read)
}

// ReadFolder lets read see a folder's store, and keeps servers out of the folder meanwhile.
func ReadFolder(ctx context.Context, dir string, read func(sqlstore.Session) error) error {
	s, err := OpenExisting(ctx, dir)
	if err != nil {
		return err
	}
	err = s.db.lookups.use(ctx, func(c *conn) error {
		return c.within(context.Background(), "BEGIN", false, func(session sqlstore.Session) error { return read(withContents{session, contentsIn(dir)}) })
	})
	return errors.Join(err, s.Close())
}

// visit runs work in a transaction on a connection of its own.
func visit(ctx context.Context, source string, work func(sqlstore.Session) error) error {
	c, err := connect(source)
	if err != nil {
		return err
	}
	return errors.Join(c.within(ctx, "BEGIN", false, work), c.close())
}

// run runs one statement on a connection of its own, outside any transaction.
func run(ctx context.Context, source, sql string, args ...any) error {
	c, err := connect(source)
	if err != nil {
		return err
	}
	return errors.Join(c.within(ctx, "", true, only(sql, nil, args...)), c.close())
}

// checkPages runs one of SQLite's two checks on a store.
func checkPages(ctx context.Context, source, check string) error {
	return visit(ctx, source, func(session sqlstore.Session) error { return checkSession(session, check) })
}

func checkSession(session sqlstore.Session, check string) error {
	session.Query(sqlstore.SelectVersion, nil)
	session.Query("PRAGMA "+check+"(1)", func(row sqlstore.Row) error {
		if row.Text(0) != "ok" {
			return damageError{errors.New(strings.ReplaceAll(row.Text(0), "\n", " "))}
		}
		return nil
	})
	return session.Flush()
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
	backup = source(path) + readOnly
	if err = compareChecksum(path); err == nil {
		err = checkPages(ctx, backup, "integrity_check")
	}
	if err == nil {
		err = visit(ctx, backup, only(sqlstore.SelectVersion, sqlstore.Into(&version)))
	}
	if err != nil && ctx.Err() == nil {
		if damage, ok := errors.AsType[damageError](err); ok {
			err = damage.error // its advice is for a store
		}
		return "", 0, fmt.Errorf("%s is damaged, or is not an Attacca backup: %w; use another copy, or an earlier backup", file, err)
	}
	if err := sqlstore.RefuseNewer(version, migrations); err != nil {
		return "", 0, fmt.Errorf("read the backup %s: %w", file, err)
	}
	return backup, version, ctx.Err()
}

// A draft needs no journal, since it is thrown away after any failure and synced before it gets its name.
var draftPragmas = []string{"journal_mode(off)", "synchronous(off)", "cache_size(-65536)"}

// copyPages makes a store of a backup.
func copyPages(ctx context.Context, from, draft string, progress sqlstore.Progress) error {
	err := visit(context.Background(), from, func(session sqlstore.Session) error {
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
	return run(ctx, source(draft, draftPragmas...), markAsStore)
}
