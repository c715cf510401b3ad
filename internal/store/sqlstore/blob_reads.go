package sqlstore

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
)

// A row of blobs holds a manifest if its size is set, and otherwise the bytes themselves.
// Those are few, unless an earlier release wrote them: then selectBlob leaves them to selectWhole.
var selectBlob = `SELECT run, id, size, CAST(length(data) AS BIGINT), CASE WHEN size > 0 OR length(data) < ` +
	strconv.Itoa(largeValueBytes) + ` THEN data END FROM blobs WHERE run = $1 AND id = $2`

const (
	selectWhole = `SELECT run, id, substr(data, 1, CAST($3 AS INTEGER)) FROM blobs WHERE run = $1 AND id = $2`
	selectPart  = `SELECT run, hash, substr(data, 1, CAST($3 AS INTEGER)) FROM parts WHERE run = $1 AND hash = $2`
)

func blobRefIn(row Row) store.BlobRef { return store.BlobRef{Run: firstKey(row), ID: row.Int64(1)} }

// Blob implements store.Runs.
func (s *Store) Blob(ctx context.Context, key state.Key, id int64) ([]byte, error) {
	contents, err := s.Blobs(ctx, []store.BlobRef{{Run: key, ID: id}}, store.BlobLimit{Bytes: math.MaxInt})
	if err != nil {
		return nil, err
	}
	if contents[0].Gone {
		return nil, fault.NotFound("payload %d was not found", id)
	}
	return contents[0].Bytes(), nil
}

// Blobs implements store.Runs. Blobs and parts never change, so it needs no snapshot.
func (s *Store) Blobs(ctx context.Context, refs []store.BlobRef, limit store.BlobLimit) (contents []store.Content, err error) {
	err = s.db.Read(ctx, Lookup, func(session Session) error {
		contents, err = readBlobs(session, refs, limit)
		return err
	})
	return contents, err
}

// source names bytes that take a read of their own: a part, or a large blob that is stored whole.
type source struct {
	run  state.Key
	blob int64
	hash partHash
}

func sourceOf(ref store.BlobRef, p piece) source {
	if p.isPart {
		return source{run: ref.Run, hash: p.hash}
	}
	return source{run: ref.Run, blob: ref.ID}
}

// layout is a blob's size and its pieces, as far as they are wanted.
type layout struct {
	size   int
	pieces []piece
}

func readLayouts(session Session, refs []store.BlobRef, head int) (map[store.BlobRef]*layout, error) {
	lookups := slice.Map(refs, func(ref store.BlobRef) []any { return []any{int64(ref.Run), ref.ID} })
	layouts := make(map[store.BlobRef]*layout, len(refs))
	session.Each(selectBlob, func(row Row) (err error) {
		l := &layout{size: row.Int(3), pieces: []piece{{size: row.Int(3), data: row.Bytes(4)}}}
		if row.Int(2) > 0 {
			l.size = row.Int(2)
			if l.pieces, err = decodeManifest(row.Bytes(4)); err != nil {
				return fmt.Errorf("read payload %d of run %d: %w", row.Int64(1), row.Int64(0), err)
			}
		}
		for i, before := 0, 0; i < len(l.pieces); i++ {
			if before += l.pieces[i].size; before >= head {
				l.pieces = l.pieces[:i+1]
			}
		}
		layouts[blobRefIn(row)] = l
		return nil
	}, lookups)
	return layouts, session.Flush()
}

func (p piece) unread() bool { return p.data == nil && p.size > 0 }

func readBlobs(session Session, refs []store.BlobRef, limit store.BlobLimit) ([]store.Content, error) {
	head := cmp.Or(limit.Head, math.MaxInt32)
	layouts, err := readLayouts(session, refs, head)
	if err != nil {
		return nil, err
	}
	sources, fitting := sourcesWithin(refs, layouts, head, limit)
	read, err := readSources(session, sources, head)
	if err != nil {
		return nil, err
	}
	contents := make([]store.Content, len(refs))
	for i, ref := range refs {
		switch l := layouts[ref]; {
		case l == nil:
			contents[i].Gone = true
		case i < fitting:
			contents[i] = l.content(ref, read, head)
		default:
			contents[i].Size = l.size
		}
	}
	return contents, nil
}

// sourcesWithin counts the leading blobs that fit a limit, and lists what must be read for them.
func sourcesWithin(refs []store.BlobRef, layouts map[store.BlobRef]*layout, head int, limit store.BlobLimit) (sources []source, fitting int) {
	listed, bytes := map[source]bool{}, 0
	for i, ref := range refs {
		if layouts[ref] == nil {
			continue
		}
		before := len(sources)
		for _, p := range layouts[ref].pieces {
			from := sourceOf(ref, p)
			shared := p.unread() && listed[from]
			if !shared || limit.Joined {
				bytes += min(p.size, head)
			}
			if p.unread() && !shared {
				sources, listed[from] = append(sources, from), true
			}
		}
		if bytes > limit.Bytes {
			return sources[:before], i
		}
	}
	return sources, len(refs)
}

func readSources(session Session, sources []source, head int) (map[source][]byte, error) {
	var parts, wholes [][]any
	for _, from := range sources {
		if from.blob == 0 {
			parts = append(parts, []any{int64(from.run), from.hash[:], int64(head)})
		} else {
			wholes = append(wholes, []any{int64(from.run), from.blob, int64(head)})
		}
	}
	read := make(map[source][]byte, len(sources))
	session.Each(selectPart, func(row Row) error {
		read[source{run: firstKey(row), hash: partHash(row.Bytes(1))}] = row.Bytes(2)
		return nil
	}, parts)
	session.Each(selectWhole, func(row Row) error {
		read[source{run: firstKey(row), blob: row.Int64(1)}] = row.Bytes(2)
		return nil
	}, wholes)
	return read, session.Flush()
}

func (l *layout) content(ref store.BlobRef, read map[source][]byte, head int) store.Content {
	content := store.Content{Size: l.size}
	for _, p := range l.pieces {
		if p.unread() {
			p.data = read[sourceOf(ref, p)]
		}
		if p.unread() { // the blob was dropped between the two reads
			return store.Content{Gone: true}
		}
		p.data = p.data[:min(len(p.data), head)]
		content.Pieces, head = append(content.Pieces, p.data), head-len(p.data)
	}
	return content
}

// blobsPerRead is how many blobs are looked up together.
const blobsPerRead = 512

// loadPayloads fills in a run's blobs for as long as they fit in bytes.
func loadPayloads(session Session, key state.Key, payloads []*state.Payload, bytes int) error {
	for chunk := range slices.Chunk(payloads, blobsPerRead) {
		refs := slice.Map(chunk, func(payload *state.Payload) store.BlobRef { return store.BlobRef{Run: key, ID: payload.Blob} })
		contents, err := readBlobs(session, refs, store.BlobLimit{Bytes: bytes, Joined: true})
		if err != nil {
			return err
		}
		for i, content := range contents {
			if content.Pieces == nil {
				return nil
			}
			chunk[i].Data, bytes = content.Bytes(), bytes-content.Size
		}
	}
	return nil
}
