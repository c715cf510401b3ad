package sqlite

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/attacca-engine/attacca/internal/base/disk"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

// The files of a data folder. The server keeps its generated key in KeyName.
const (
	databaseName = "attacca.db"
	lockName     = "attacca.lock"
	markerName   = "attacca.created"
	KeyName      = "secret.key"
)

const restoreAdvice = "restore a backup into an empty folder with attacca restore"

// lockFolder creates and locks a data folder, and returns its absolute path.
func lockFolder(dir string) (string, *flock.Flock, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return "", nil, fmt.Errorf("create the data folder: %w", err)
	}
	lock := flock.New(filepath.Join(dir, lockName))
	switch locked, err := lock.TryLock(); {
	case err != nil:
		return "", nil, fmt.Errorf("lock the data folder %s: %w", dir, err)
	case !locked:
		return "", nil, fmt.Errorf("the data folder %s is %w: stop it, or choose another folder", dir, errLocked)
	}
	return dir, lock, nil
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

func has(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}

// refuseLoss fails if a folder has had a store and no longer has. A new one would look healthy, and let anyone in.
// It goes by the files' sizes first, because SQLite deletes the log beside an empty file.
func refuseLoss(ctx context.Context, dir string) error {
	path, marked := filepath.Join(dir, databaseName), has(dir, markerName)
	info, err := os.Stat(path)
	lost := false
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && info.Size() == 0:
		// A key alone may have been put there for the first start.
		lost = marked || has(dir, databaseName+"-wal") || has(dir, KeyName) && has(dir, lockName)
	case err == nil && marked:
		lost = lacksSchema(ctx, path)
	}
	if !lost {
		return nil
	}
	return fmt.Errorf("%s is missing or empty, but the folder has had a store: put the file back, %s, or delete the whole folder to start with no data",
		path, restoreAdvice)
}

// lacksSchema leaves it to the migration to report a file that cannot be read.
func lacksSchema(ctx context.Context, path string) bool {
	var tables int64
	path, err := filepath.Abs(path)
	if err == nil {
		err = visit(ctx, source(path)+readOnly, only("SELECT count(*) FROM sqlite_schema", sqlstore.Into(&tables)))
	}
	return err == nil && tables == 0
}

// markFolder notes that a folder has a store.
func markFolder(dir string) error {
	if has(dir, markerName) {
		return nil
	}
	const text = "This folder has an Attacca store. While this file is here, a server will not start without " + databaseName + ".\n"
	if err := os.WriteFile(filepath.Join(dir, markerName), []byte(text), 0o600); err != nil {
		return err
	}
	return disk.SyncFolder(dir)
}

// CheckExists fails unless a folder has a store.
func CheckExists(dir string) error {
	_, err := databaseIn(dir)
	return err
}
