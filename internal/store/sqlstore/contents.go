package sqlstore

import (
	"context"
	"errors"
	"io"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// A content is a row for each chunk, numbered from 0. All but the last are full, and the last may be empty. That is a storage format.
const (
	chunkBytes   = 512 << 10
	chunkColumns = "content, n, data"
	// chunksPerDelete keeps each transaction short.
	chunksPerDelete = 32

	selectChunk     = `SELECT data FROM chunks WHERE content = $1 AND n = $2`
	selectLastChunk = `SELECT n FROM chunks WHERE content = $1 ORDER BY n DESC LIMIT 1`
	deleteChunks    = `DELETE FROM chunks WHERE content = $1 AND n >= $2`
)

// TransferBytes is what a read or a write of a content holds in memory: a chunk, and the driver's copy of it.
const TransferBytes = 2 * chunkBytes

// InsertChunk takes the rows that Chunks gives.
var InsertChunk = insertInto("chunks", chunkColumns) + ` ON CONFLICT DO NOTHING`

// Chunks cuts a content into rows. A row's data is valid only during the call.
func Chunks(id string, from io.Reader, each func(row []any) error) error {
	buffer := make([]byte, chunkBytes)
	for n := int64(0); ; n++ {
		filled, err := store.Fill(from, buffer)
		if err == nil {
			err = each([]any{id, n, buffer[:filled]})
		}
		if err != nil || filled < chunkBytes {
			return err
		}
	}
}

// WriteContent implements store.Contents, with a transaction for each chunk.
func (s *Store) WriteContent(ctx context.Context, id string, from io.Reader) error {
	return Chunks(id, from, func(row []any) error { return s.writeChunks(ctx, InsertChunk, row...) })
}

// writeChunks takes one connection for all files, and leaves the others to the runs.
func (s *Store) writeChunks(ctx context.Context, sql string, args ...any) error {
	if err := s.chunkWriter.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.chunkWriter.Release(1)
	return s.db.Write(ctx, func(session Session) error {
		session.Query(sql, nil, args...)
		return nil
	})
}

// DeleteContent implements store.Contents.
func (s *Store) DeleteContent(ctx context.Context, id string) error {
	from := int64(-1)
	err := s.query(ctx, Lookup, selectLastChunk, Into(&from), id)
	for from++; err == nil && from > 0; {
		from -= chunksPerDelete
		err = s.writeChunks(ctx, deleteChunks, id, from)
	}
	return err
}

// OpenContent implements store.Contents.
func (s *Store) OpenContent(ctx context.Context, id string, offset int64) (io.ReadCloser, error) {
	r := &chunkReader{ctx: store.LowPriority(ctx), store: s, id: id, next: offset / chunkBytes}
	if err := r.advance(); err != nil {
		return nil, err
	}
	r.rest = r.rest[min(int(offset%chunkBytes), len(r.rest)):]
	return io.NopCloser(r), nil
}

type chunkReader struct {
	ctx   context.Context
	store *Store
	id    string
	next  int64
	rest  []byte
	last  bool
}

func (r *chunkReader) advance() error {
	found := false
	err := r.store.query(r.ctx, Lookup, selectChunk, func(row Row) error {
		r.rest, found = row.Bytes(0), true
		return nil
	}, r.id, r.next)
	if err == nil && !found {
		err = store.ErrNoContent
	}
	if err == nil {
		r.next, r.last = r.next+1, len(r.rest) < chunkBytes
	}
	return err
}

func (r *chunkReader) Read(p []byte) (int, error) {
	for len(r.rest) == 0 {
		if r.last {
			return 0, io.EOF
		}
		if err := r.advance(); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.rest)
	r.rest = r.rest[n:]
	return n, nil
}

// ContentsApart is the Session of a store that keeps its contents outside its tables.
type ContentsApart interface {
	Session
	// OpenContent fails with store.ErrNoContent if there is none.
	OpenContent(id string) (io.ReadCloser, error)
}

// Opener reads a whole content, or fails with store.ErrNoContent.
type Opener func(id string) (io.ReadCloser, error)

// CopyContents puts the whole contents that a store keeps apart into the table of another, or of its own copy.
func CopyContents(ctx context.Context, from ContentsApart, to Session) error {
	_, missing, err := CopyKind(ctx, store.ContentEntry, from, from.OpenContent, to)
	for _, id := range missing { // the copy is still all that the other runs have
		store.LoggerIn(ctx).Warn("a file is missing from the data folder, and so from the copy", "content", id)
	}
	return err
}

// CopyKind does that for the whole contents of a kind that have no rows yet. It counts them, and lists those that are not there.
func CopyKind(ctx context.Context, kind state.EntryKind, from Session, open Opener, to Session) (count int, missing []string, err error) {
	var ids []string
	from.Query(`SELECT id FROM entries WHERE kind = $1 AND at > 0 AND due + 0 = 0 AND NOT EXISTS (SELECT 1 FROM chunks WHERE content = entries.id)`,
		collect(&ids, func(row Row) string { return row.Text(0) }), string(kind))
	if err := from.Flush(); err != nil {
		return 0, nil, err
	}
	for _, id := range ids {
		content, err := open(id)
		if errors.Is(err, store.ErrNoContent) {
			missing = append(missing, id)
			continue
		} else if err != nil {
			return 0, nil, err
		}
		err = Chunks(id, content, func(row []any) error {
			to.Query(InsertChunk, nil, row...)
			return errors.Join(to.Flush(), ctx.Err())
		})
		if err := errors.Join(err, content.Close()); err != nil {
			return 0, nil, err
		}
	}
	return len(ids), missing, nil
}
