package catalog

import (
	"context"

	"github.com/attacca-engine/attacca/internal/store"
)

// Documents returns those of a kind that a feature keeps, which the catalog does not look into or remember.
func (v *View) Documents(ctx context.Context, kind store.Kind) ([]store.Document, error) {
	return v.catalog.all(ctx, kind)
}

// PutDocument stores what read returns as such a document, or drops the document if that is nil.
// It raises the revision in either case, so that a call which read earlier cannot write later.
func (c *Catalog) PutDocument(ctx context.Context, kind store.Kind, name string, read func() ([]byte, error)) error {
	return c.write(ctx, func() (put, drop []store.Document, err error) {
		body, err := read()
		document := []store.Document{{Kind: kind, Name: name, Body: body}}
		if body == nil {
			return nil, document, err
		}
		return document, nil, err
	})
}
