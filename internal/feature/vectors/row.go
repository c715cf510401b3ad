package vectors

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/internal/task/vector"
	"github.com/attacca-engine/attacca/model"
)

const (
	indexKind   state.EntryKind = "vector-index"
	droppedKind state.EntryKind = "vector-dropped"
	// A document's body is its vector, as little-endian floats of 32 bits, and then the JSON of a storedDocument.
	// So a search reads only the head of each.
	documentKind state.EntryKind = "vector"

	floatBytes = 4
)

// indexRow never changes while its index exists. It then stays, empty, so that an index which is made under the same name
// continues its versions: a write that has read the old index must not pass for one to the new.
type indexRow struct {
	entries.Row
	Name       string        `json:"name"`
	Dimensions int           `json:"dimensions"`
	Metric     vector.Metric `json:"metric"`
	// Generation tells its documents from those of a deleted index with the same name.
	Generation string `json:"generation"`
}

func (x *indexRow) exists() bool { return x.Generation != "" }

func (x *indexRow) documentRef(namespace, id string) state.EntryRef {
	return state.EntryRef{Kind: documentKind, ID: state.EntryID(x.Generation, namespace, id)}
}

// labels are those of a document, or with an empty namespace or id, those that all such documents share.
func (x *indexRow) labels(namespace, id string) state.Labels {
	labels := state.Labels{Topic: x.Generation}
	if namespace != "" {
		labels.Subject = state.EntryID(x.Generation, namespace)
	}
	if id != "" {
		labels.Source = state.EntryID(x.Generation, id)
	}
	return labels
}

func (x *indexRow) filter(namespace, id string) store.EntryFilter {
	return store.EntryFilter{Kind: documentKind, Labels: x.labels(namespace, id)}
}

// position is a document's Time, which a replacement keeps: that of its first write, with 20 bits more, so that few share one.
func position(now int64, entryID string) int64 {
	return now<<20 | int64(crc32.ChecksumIEEE([]byte(entryID))>>12)
}

type storedDocument struct {
	model.VectorDocument
	Masked []string `json:"masked,omitempty"`
}

func encodeDocument(numbers []float32, document storedDocument) []byte {
	rest := entries.Encode(document)
	body := make([]byte, 0, floatBytes*len(numbers)+len(rest))
	for _, x := range numbers {
		body = binary.LittleEndian.AppendUint32(body, math.Float32bits(x))
	}
	return append(body, rest...)
}

// readVector fills a vector from the head of a document.
func readVector(into []float32, entry *state.Entry) error {
	if len(entry.Body) < floatBytes*len(into) {
		return damaged(entry)
	}
	for i := range into {
		into[i] = math.Float32frombits(binary.LittleEndian.Uint32(entry.Body[floatBytes*i:]))
	}
	return nil
}

func (x *indexRow) readDocument(entry *state.Entry) (document storedDocument, err error) {
	if start := floatBytes * x.Dimensions; len(entry.Body) < start || wire.DecodeStored(entry.Body[start:], &document) != nil {
		return document, damaged(entry)
	}
	return document, nil
}

func damaged(entry *state.Entry) error {
	return fmt.Errorf("the document in the entry %s is %w", entry.ID, state.ErrDamaged)
}
