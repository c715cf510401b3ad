package sqlstore

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// Where a blob is cut decides only how much is shared, so these sizes may change between releases.
const (
	// largeValueBytes is the size from which a JSON value is cut out of what surrounds it.
	largeValueBytes = 4 << 10
	// minPartBytes is the size from which a piece is a row of its own. Smaller ones stand in the manifest.
	minPartBytes = 128
	// A long stretch is cut again where its content says so, about every 32 KB.
	minChunkBytes, maxChunkBytes, chunkBits = 16 << 10, 128 << 10, 14
)

// partHash names a part within its run. It is the start of the part's SHA-256.
type partHash [16]byte

// piece is a stretch of a blob: a part, or bytes that stand in the manifest.
type piece struct {
	size   int
	isPart bool
	hash   partHash
	// data is nil for a part that has not been read.
	data []byte
}

// splitter remembers the last large stretch of each length, since a value is often in several blobs of a batch.
type splitter map[int]cutStretch

type cutStretch struct {
	data   []byte
	pieces []piece
}

// split cuts JSON so that a large value gives the same parts wherever it stands, and a long text nearly the same
// whatever is put before or after it.
func (s splitter) split(data []byte) (pieces []piece) {
	start := 0
	for _, end := range valueEdges(data) {
		stretch := data[start:end]
		known := s[len(stretch)]
		if !bytes.Equal(known.data, stretch) {
			known = cutStretch{stretch, piecesOf(stretch)}
		}
		if len(stretch) >= largeValueBytes {
			s[len(stretch)] = known
		}
		pieces, start = append(pieces, known.pieces...), end
	}
	return pieces
}

func piecesOf(stretch []byte) (pieces []piece) {
	for chunk := range chunks(stretch) {
		p := piece{size: len(chunk), isPart: len(chunk) >= minPartBytes, data: chunk}
		if p.isPart {
			sum := sha256.Sum256(chunk)
			copy(p.hash[:], sum[:])
		}
		pieces = append(pieces, p)
	}
	return pieces
}

// valueEdges returns where large texts, lists and objects begin and end, in order, and then the end of data.
// It only counts quotes and brackets, which is several times quicker than a decoder.
func valueEdges(data []byte) (edges []int) {
	note := func(start, end int) {
		if end-start >= largeValueBytes {
			edges = append(edges, start, end)
		}
	}
	var open []int
	for i := 0; i < len(data); i++ {
		switch data[i] {
		case '"':
			end := jsonv.StringEnd(data, i)
			note(i, end)
			i = end - 1
		case '{', '[':
			open = append(open, i)
		case '}', ']':
			if last := len(open) - 1; last >= 0 {
				note(open[last], i+1)
				open = open[:last]
			}
		}
	}
	slices.Sort(edges)
	return append(edges, len(data))
}

// gear gives each byte a fixed, random-looking number for the rolling hash of chunks.
var gear = func() (table [256]uint64) {
	for i := range table {
		sum := sha256.Sum256([]byte{byte(i)})
		table[i] = binary.BigEndian.Uint64(sum[:])
	}
	return table
}()

// chunks cuts data by content-defined chunking: wherever a rolling hash of the last 64 bytes starts with zeros.
func chunks(data []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for len(data) > 0 {
			end, hash := min(len(data), maxChunkBytes), uint64(0)
			for i := minChunkBytes; i < end; i++ {
				if hash = hash<<1 + gear[data[i]]; hash>>(64-chunkBits) == 0 {
					end = i
				}
			}
			if !yield(data[:end]) {
				return
			}
			data = data[end:]
		}
	}
}

// encodeManifest writes a storage format. Each piece is a varint of twice its size, plus one for a part,
// and then the part's hash or else the bytes themselves.
func encodeManifest(pieces []piece) (manifest []byte) {
	for _, p := range pieces {
		manifest = binary.AppendUvarint(manifest, uint64(2*p.size)+uint64(flag(p.isPart)))
		if p.isPart {
			manifest = append(manifest, p.hash[:]...)
		} else {
			manifest = append(manifest, p.data...)
		}
	}
	return manifest
}

var errManifest = fmt.Errorf("the list of its parts is %w", state.ErrDamaged)

func decodeManifest(manifest []byte) (pieces []piece, err error) {
	for len(manifest) > 0 {
		code, read := binary.Uvarint(manifest)
		p := piece{size: int(code / 2), isPart: code%2 == 1}
		length := p.size
		if p.isPart {
			length = len(p.hash)
		}
		if read <= 0 || length > len(manifest)-read {
			return nil, errManifest
		}
		if body := manifest[read:][:length:length]; p.isPart {
			p.hash = partHash(body)
		} else {
			p.data = body
		}
		pieces, manifest = append(pieces, p), manifest[read+length:]
	}
	return pieces, nil
}
