// Package vectors is the built-in vector store, which needs no set-up. Indexes and documents are entries, so every node
// has them, and so has a backup. They belong to no run, and outlive the one that wrote them.
//
// A search is exact. It reads all the vectors of its place, a page at a time, and keeps nothing afterwards.
package vectors

import (
	"cmp"
	"context"
	"strconv"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/internal/task/vector"
	"github.com/attacca-engine/attacca/model"
)

// Service implements feature.Feature and vector.Store.
type Service struct {
	host *feature.Host
	// searched is told how many vectors each search has compared.
	searched func(compared int)
	// dropped has the deleted indexes whose documents are not all gone yet.
	indexes, dropped entries.Table[indexRow]
}

// New returns a namespace's store.
func New(host *feature.Host, searched func(compared int)) *Service {
	s := &Service{host: host, searched: searched, indexes: feature.NewTable[indexRow](host, indexKind), dropped: feature.NewTable[indexRow](host, droppedKind)}
	feature.OnDueRow(host, s.dropped, "the deletion of a vector index", feature.DeleteDamaged, s.purge)
	return s
}

// Run implements feature.Feature.
func (*Service) Run(context.Context) error { return nil }

// Put implements vector.Store.
func (s *Service) Put(ctx context.Context, place vector.Place, d vector.Document) error {
	return s.indexes.Edit(ctx, s.indexes.Ref(place.Index), func(index *indexRow) error {
		now := s.host.Now()
		// The guard keeps a document from landing in an index that has been deleted meanwhile.
		indexWrite := index.Guard()
		if !index.exists() {
			index.Name, index.Dimensions, index.Metric = place.Index, len(d.Vector), cmp.Or(place.Metric, vector.L2)
			index.Generation = strconv.FormatUint(s.host.Uint64(), 36)
			index.Entry.Time, index.Entry.Body = now, entries.Encode(index)
			indexWrite = state.EntryWrite{Entry: index.Entry}
		}
		if len(d.Vector) != index.Dimensions {
			return vector.WrongLength(vector.Place{Index: place.Index}, len(d.Vector), index.Dimensions)
		}
		entry, err := s.host.Store.Entry(ctx, index.documentRef(place.Namespace, d.ID))
		if err != nil {
			return err
		}
		entry.Time = cmp.Or(entry.Time, position(now, entry.ID))
		entry.Body = encodeDocument(d.Vector, storedDocument{Masked: d.Masked, VectorDocument: model.VectorDocument{
			DocID: d.ID, Namespace: place.Namespace, Text: d.Text, Metadata: model.Object(d.Metadata), UpdateTime: now,
		}})
		return s.host.CommitEntries(indexWrite, state.EntryWrite{Entry: *entry, Labels: index.labels(place.Namespace, d.ID)})
	})
}
