// Package catalogtest gives tests a catalog's store without a database.
package catalogtest

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/attacca-engine/attacca/internal/store"
)

// Memory is a store.Metadata. Its zero value is empty and ready.
type Memory struct {
	mu        sync.Mutex
	writes    int64
	documents []store.Document
}

// MetaRevision implements store.Metadata.
func (m *Memory) MetaRevision(context.Context) (int64, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.writes + 1, nil
}

// Documents implements store.Metadata.
func (m *Memory) Documents(ctx context.Context, kind store.Kind, name string) ([]store.Document, error) {
	all, err := m.AllDocuments(ctx, kind)
	return slices.DeleteFunc(all, func(d store.Document) bool { return d.Name != name }), err
}

// AllDocuments implements store.Metadata.
func (m *Memory) AllDocuments(_ context.Context, kind store.Kind) ([]store.Document, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	var found []store.Document
	for _, document := range m.documents {
		if document.Kind == kind {
			document.Body = bytes.Clone(document.Body)
			found = append(found, document)
		}
	}
	return found, nil
}

// WriteDocuments implements store.Metadata.
func (m *Memory) WriteDocuments(_ context.Context, revision int64, put, drop []store.Document) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if revision != m.writes+1 {
		return store.ErrStaleMetadata
	}
	m.writes++
	for i, document := range slices.Concat(put, drop) {
		at, found := slices.BinarySearchFunc(m.documents, document, compare)
		if found {
			m.documents = slices.Delete(m.documents, at, at+1)
		}
		if i < len(put) {
			m.documents = slices.Insert(m.documents, at, document)
		}
	}
	return nil
}

func compare(a, b store.Document) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Version, b.Version))
}
