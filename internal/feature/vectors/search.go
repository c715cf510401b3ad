package vectors

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/semaphore"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task/vector"
)

const (
	// A search holds one page at a time.
	pageBytes, maxPageRows = 1 << 20, 1000
	// spares stand in for the documents that change between the scan and their reading.
	spares = 32
)

// pages bounds how many the process holds, which also leaves the store's other connections free.
// Searches take turns page by page, so a small one does not wait for a large one to end.
var pages = semaphore.NewWeighted(2)

type candidate struct {
	ref      state.EntryRef
	distance float64
}

// nearest keeps the candidates with the lowest distances, in order. Of equals, the older comes first.
type nearest struct {
	most int
	list []candidate
}

func (n *nearest) add(c candidate) {
	if len(n.list) == n.most && c.distance >= n.list[n.most-1].distance {
		return
	}
	at, _ := slices.BinarySearchFunc(n.list, c, func(a, b candidate) int { return cmp.Or(cmp.Compare(a.distance, b.distance), -1) })
	n.list = slices.Insert(n.list, at, c)
	n.list = n.list[:min(len(n.list), n.most)]
}

// Search implements vector.Store. Without a namespace, it searches the whole index.
func (s *Service) Search(ctx context.Context, place vector.Place, query []float32, most int, visit func(vector.Hit) error) error {
	index, err := s.indexes.Load(ctx, s.indexes.Ref(place.Index))
	switch {
	case err != nil || !index.exists():
		return err
	case len(query) != index.Dimensions:
		return vector.WrongLength(vector.Place{Index: place.Index}, len(query), index.Dimensions)
	}
	metric, stored := cmp.Or(place.Metric, index.Metric), make([]float32, index.Dimensions)
	measure := func(entry *state.Entry) (float64, error) {
		err := readVector(stored, entry)
		return metric.Distance(query, stored), err
	}
	found, compared := nearest{most: most + spares}, 0
	err = s.scan(ctx, index, place.Namespace, func(entry *state.Entry) error {
		distance, err := measure(entry)
		found.add(candidate{entry.EntryRef, distance})
		compared++
		return err
	})
	if err != nil {
		return err
	}
	s.searched(compared)
	for _, c := range found.list {
		entry, err := s.host.Store.Entry(ctx, c.ref)
		if err != nil {
			return err
		}
		// A document that has been deleted or given another vector since the scan no longer has this place.
		if distance, err := measure(entry); err != nil || distance != c.distance {
			continue
		}
		d, err := index.readDocument(entry)
		if err == nil {
			err = visit(vector.Hit{Document: vector.Document{ID: d.DocID, Text: d.Text, Metadata: jsonv.Raw(d.Metadata), Masked: d.Masked}, Distance: c.distance})
		}
		if most--; err != nil || most == 0 {
			return err
		}
	}
	return nil
}

// scan shows visit the head of each document once. Writes and deletions meanwhile make it miss no other.
func (s *Service) scan(ctx context.Context, index *indexRow, namespace string, visit func(*state.Entry) error) error {
	filter := index.filter(namespace, "")
	filter.Head = floatBytes * index.Dimensions
	filter.Size = min(pageBytes/filter.Head, maxPageRows)
	var lastID string
	scanPage := func() (more bool, err error) {
		if err := pages.Acquire(ctx, 1); err != nil {
			return false, err
		}
		defer pages.Release(1)
		page, err := s.host.Store.FindEntries(ctx, filter)
		if err != nil {
			return false, err
		}
		for _, entry := range page.Hits {
			if entry.Time == filter.From && entry.ID <= lastID { // the last page had it
				continue
			}
			if err := visit(entry); err != nil {
				return false, err
			}
			filter.From, lastID, more = entry.Time, entry.ID, len(page.Hits) == filter.Size
		}
		return more, nil
	}
	for {
		if more, err := scanPage(); !more {
			return err
		}
	}
}
