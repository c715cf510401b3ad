package vectors

import (
	"context"
	"math"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

const (
	deletionsPerCommit = 200
	maxListedBytes     = 32 << 20
)

// Indexes lists them by name.
func (s *Service) Indexes(ctx context.Context) ([]model.VectorIndex, error) {
	var rows []*indexRow
	if err := s.indexes.Scan(ctx, store.EntryFilter{}, func(row *indexRow) bool { rows = append(rows, row); return true }); err != nil {
		return nil, err
	}
	rows = slices.DeleteFunc(rows, func(row *indexRow) bool { return !row.exists() })
	list := make([]model.VectorIndex, len(rows))
	for i, row := range rows {
		count, err := s.count(ctx, row.filter("", ""))
		if err != nil {
			return nil, err
		}
		list[i] = model.VectorIndex{Name: row.Name, Dimensions: row.Dimensions, DistanceMetric: string(row.Metric), Documents: count, CreateTime: row.Entry.Time}
	}
	slices.SortFunc(list, func(a, b model.VectorIndex) int { return strings.Compare(a.Name, b.Name) })
	return list, nil
}

// count asks for an empty page beyond the last, since the store counts only as far as the page.
func (s *Service) count(ctx context.Context, filter store.EntryFilter) (int64, error) {
	filter.Start, filter.Count = math.MaxInt32, true
	page, err := s.host.Store.FindEntries(ctx, filter)
	return int64(page.Total), err
}

func (s *Service) existing(ctx context.Context, name string) (*indexRow, error) {
	index, err := s.indexes.Load(ctx, s.indexes.Ref(name))
	if err == nil && !index.exists() {
		return nil, noIndex(name)
	}
	return index, err
}

func noIndex(name string) error { return fault.NotFound("there is no vector index %.100q", name) }

// Documents returns a page of those with a namespace and an id, either of which may be empty, oldest first.
func (s *Service) Documents(ctx context.Context, name, namespace, id string, start, size int) (found model.SearchResult[model.VectorDocument], err error) {
	index, err := s.existing(ctx, name)
	if err != nil {
		return found, err
	}
	filter := index.filter(namespace, id)
	if found.TotalHits, err = s.count(ctx, filter); err != nil {
		return found, err
	}
	filter.Start, filter.Size, filter.Head = start, size, entries.HeadBytes
	page, err := s.host.Store.FindEntries(ctx, filter)
	if err != nil {
		return found, err
	}
	found.Results = []model.VectorDocument{}
	listed := 0
	for _, head := range page.Hits {
		entry, err := entries.Whole(ctx, s.host.Store, head)
		if err != nil {
			return found, err
		} else if entry == nil {
			continue
		}
		document, err := index.readDocument(entry)
		if err != nil {
			return found, err
		}
		if listed += len(document.Text) + len(document.Metadata); listed > maxListedBytes {
			return found, fault.Invalid("the page is larger than %d MB: ask for a smaller size", maxListedBytes>>20)
		}
		found.Results = append(found.Results, document.VectorDocument)
	}
	return found, nil
}

// DeleteDocuments deletes those with a namespace, an id or both, and counts them.
func (s *Service) DeleteDocuments(ctx context.Context, name, namespace, id string) (int, error) {
	if namespace == "" && id == "" {
		return 0, fault.Invalid("give a vectorNamespace, a docId or both; to delete all documents, delete the index")
	}
	index, err := s.existing(ctx, name)
	if err != nil {
		return 0, err
	}
	filter := index.filter(namespace, id)
	filter.To = (s.host.Now()+1)<<20 - 1 // so that it ends although writes go on
	return s.deleteAll(ctx, filter)
}

func (s *Service) deleteAll(ctx context.Context, filter store.EntryFilter) (deleted int, err error) {
	for filter.Size, filter.Head = deletionsPerCommit, 1; ; {
		page, err := s.host.Store.FindEntries(ctx, filter)
		if err != nil || len(page.Hits) == 0 {
			return deleted, err
		}
		writes := make([]state.EntryWrite, len(page.Hits))
		for i, entry := range page.Hits {
			writes[i] = state.EntryWrite{Entry: *entry, Delete: true}
		}
		if err = s.host.CommitEntries(writes...); err == nil {
			deleted += len(writes)
		} else if entries.IgnoreRace(err) != nil {
			return deleted, err
		}
	}
}

// DeleteIndex frees the name at once, and leaves a row that has some node delete the documents.
func (s *Service) DeleteIndex(ctx context.Context, name string) error {
	return s.indexes.DeleteIfDamaged(s.indexes.Edit(ctx, s.indexes.Ref(name), func(index *indexRow) error {
		if !index.exists() {
			return noIndex(name)
		}
		now := s.host.Now()
		dropped := state.Entry{EntryRef: s.dropped.Ref(index.Generation), Time: now, Due: now, Body: index.Entry.Body}
		index.Entry.Body = entries.Encode(indexRow{})
		return s.host.CommitEntries(state.EntryWrite{Entry: index.Entry}, state.EntryWrite{Entry: dropped})
	}))
}

func (s *Service) purge(ctx context.Context, dropped *indexRow) error {
	if _, err := s.deleteAll(ctx, dropped.filter("", "")); err != nil {
		return err
	}
	return s.host.CommitEntries(dropped.Deletion())
}
