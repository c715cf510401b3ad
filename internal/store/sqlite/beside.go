package sqlite

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

var errHeld = errors.New("in use by another Attacca process")

// OpenBeside opens a folder's store for a short command, even if a server holds the folder. The command may write
// only what that server does not cache. Unless create is set, the store must exist.
func OpenBeside(ctx context.Context, dir string, create bool) (*Store, error) {
	path, err := databaseIn(dir)
	if err != nil && !create {
		return nil, err
	}
	if s, err := Open(ctx, dir, Options{}); !errors.Is(err, errHeld) {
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
