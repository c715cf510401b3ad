package sqlite

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/attacca-engine/attacca/internal/base/disk"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlstore"
)

// A store keeps each content as a file, where it does not hold up the database's one writer and gives its room back at once.
// A backup has them as rows, and so stays one file that either kind of store can be filled from.
const (
	contentsName = "files"
	pinName      = ".lock"
	// syncBytes bounds what one flush writes, since a commit may have to wait behind it.
	syncBytes = 16 << 20
	// stepBytes is what is written between looks at the free space, which many uploads may be using up together.
	stepBytes = 64 << 10
	// spareBytes are left free, so that files never stop runs.
	spareBytes = 4 * lowSpaceBytes
)

// contents is the folder of a store's contents.
type contents string

func contentsIn(dir string) contents { return contents(filepath.Join(dir, contentsName)) }

func (c contents) path(id string) string { return filepath.Join(string(c), filepath.Base(id)) }

// create does not make the store's own folder, which is gone if its namespace has been dropped.
func (c contents) create(id string) (*os.File, error) {
	if err := os.Mkdir(string(c), 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, err
	}
	lock, err := os.OpenFile(c.path(pinName), os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	_ = lock.Close() // nothing was written
	return os.OpenFile(c.path(id), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
}

func (c contents) syncNames() error {
	return errors.Join(disk.SyncFolder(string(c)), disk.SyncFolder(filepath.Dir(string(c))))
}

func (c contents) open(id string) (*os.File, error) {
	file, err := os.Open(c.path(id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, store.ErrNoContent
	}
	return file, err
}

// pin keeps a server from deleting contents, so that a backup finds all that its instant had.
// It does not make the lock's file: if root made that, the server could never open it.
func (c contents) pin(ctx context.Context) (release func(), err error) {
	lock := flock.New(c.path(pinName), flock.SetFlag(os.O_RDONLY))
	if _, err = lock.TryRLockContext(ctx, 10*time.Millisecond); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return func() { _ = lock.Close() }, err
}

// WriteContent implements store.Contents.
func (s *Store) WriteContent(ctx context.Context, id string, from io.Reader) error {
	if s.dir == "" {
		return s.Store.WriteContent(ctx, id, from)
	}
	folder := contentsIn(s.dir)
	file, err := folder.create(id)
	if err != nil {
		return err
	}
	defer file.Close()
	buffer := make([]byte, stepBytes)
	for written, filled := 0, stepBytes; filled == stepBytes; {
		if free, err := freeBytes(s.dir); err == nil && free < spareBytes {
			return fault.Unavailable("the data folder's disk is too full for files")
		}
		if filled, err = store.Fill(from, buffer); err == nil {
			_, err = file.Write(buffer[:filled])
		}
		written += filled
		if err == nil && (filled < stepBytes || written%syncBytes == 0) {
			err = file.Sync()
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return folder.syncNames()
}

// OpenContent implements store.Contents.
func (s *Store) OpenContent(ctx context.Context, id string, offset int64) (io.ReadCloser, error) {
	if s.dir == "" {
		return s.Store.OpenContent(ctx, id, offset)
	}
	file, err := contentsIn(s.dir).open(id)
	if err != nil {
		return nil, err
	}
	if _, err := file.Seek(offset, io.SeekStart); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// DeleteContent implements store.Contents.
func (s *Store) DeleteContent(ctx context.Context, id string) error {
	if s.dir == "" {
		return s.Store.DeleteContent(ctx, id)
	}
	s.deleting.Lock()
	defer s.deleting.Unlock()
	folder := contentsIn(s.dir)
	lock := flock.New(folder.path(pinName))
	defer lock.Close()
	locked, err := lock.TryLock()
	if err == nil && !locked {
		return fault.Unavailable("a backup is under way")
	}
	if err == nil {
		err = os.Remove(folder.path(id))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return cmp.Or(err, disk.SyncFolder(string(folder)))
}

// withContents is the sqlstore.ContentsApart of a folder's store.
type withContents struct {
	sqlstore.Session
	folder contents
}

func (w withContents) OpenContent(id string) (io.ReadCloser, error) { return w.folder.open(id) }

// hasChunks is false for a store of a format from before files.
func hasChunks(session sqlstore.Session) bool {
	var tables int64
	session.Query(`SELECT count(*) FROM sqlite_schema WHERE name = 'chunks'`, sqlstore.Into(&tables))
	return tables > 0
}

// takeObjects makes the contents in a bucket a draft's own, so that what is restored neither needs nor deletes the objects.
// Without an opener the draft goes on naming them.
func takeObjects(ctx context.Context, draft sqlstore.Session, objects sqlstore.Opener) error {
	if objects == nil || !hasChunks(draft) {
		return nil
	}
	count, missing, err := sqlstore.CopyKind(ctx, store.ObjectEntry, draft, objects, draft)
	switch {
	case err != nil:
		return err
	case count > 0 && len(missing) == count:
		return errors.New("the bucket has none of the store's files: give the server's --files-bucket, with its prefix")
	case missing != nil:
		store.LoggerIn(ctx).Warn("some files are not in the bucket, as when their runs have just been removed", "files", len(missing), "first", missing[0])
	}
	object, content := string(store.ObjectEntry), string(store.ContentEntry)
	draft.Query(`UPDATE entry_owners SET kind = $2 WHERE kind = $1`, nil, object, content)
	draft.Query(`UPDATE entries SET kind = $2 WHERE kind = $1`, nil, object, content)
	draft.Query(`UPDATE entries SET body = CAST(json_remove(CAST(body AS TEXT), '$.content.inBucket') AS BLOB)
		WHERE kind = $1 AND iif(json_valid(CAST(body AS TEXT)), CAST(body AS TEXT) ->> '$.content.inBucket', 0)`, nil, string(store.FileEntry))
	return draft.Flush()
}

// pack adds the folder's contents to the draft of a backup.
func (c contents) pack(ctx context.Context, draft string) error {
	return visit(ctx, source(draft, draftPragmas...), func(session sqlstore.Session) error {
		if !hasChunks(session) {
			return nil
		}
		return sqlstore.CopyContents(ctx, withContents{session, c}, session)
	})
}

// unpack moves the contents out of a draft that was made of a backup.
func (c contents) unpack(ctx context.Context, draft string) error {
	var ids []string
	err := visit(ctx, source(draft, draftPragmas...), func(session sqlstore.Session) error {
		if !hasChunks(session) {
			return nil
		}
		session.Query(`SELECT DISTINCT content FROM chunks`, func(row sqlstore.Row) error {
			ids = append(ids, row.Text(0))
			return nil
		})
		if err := cmp.Or(session.Flush(), c.refuseOthers(ids)); err != nil {
			return err
		}
		for _, id := range ids {
			if err := c.unpackOne(session, id); err != nil {
				return err
			}
		}
		session.Query(`DELETE FROM chunks`, nil)
		return nil
	})
	if err != nil || ids == nil {
		return err
	}
	return errors.Join(c.syncNames(), run(ctx, source(draft, draftPragmas...), "VACUUM"))
}

// refuseOthers fails if an earlier store has left contents here, which nothing would ever delete.
// Those with the ids may be from a restore that did not finish.
func (c contents) refuseOthers(ids []string) error {
	found, err := os.ReadDir(string(c))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	slices.Sort(ids)
	for _, file := range found {
		if _, known := slices.BinarySearch(ids, file.Name()); !known && file.Name() != pinName {
			return fmt.Errorf("the data folder already has data in %s: restore into an empty folder", c)
		}
	}
	return err
}

func (c contents) unpackOne(from sqlstore.Session, id string) error {
	file, err := c.create(id)
	if err != nil {
		return err
	}
	from.Query(`SELECT data FROM chunks WHERE content = $1 ORDER BY n`, func(row sqlstore.Row) error {
		_, err := file.Write(row.Bytes(0))
		return err
	}, id)
	return errors.Join(from.Flush(), file.Sync(), file.Close())
}
