package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"

	"github.com/attacca-engine/attacca/model"
)

// VectorIndexes lists the indexes of the built-in vector store, by name.
func (c *Client) VectorIndexes(ctx context.Context) ([]model.VectorIndex, error) {
	return get[[]model.VectorIndex](ctx, c, nil, "vectors")
}

// DocumentFilter picks documents of a vector index. A field that is empty matches all.
type DocumentFilter struct {
	// Namespace is a part of the index.
	Namespace string
	DocID     string
}

func (f DocumentFilter) query() url.Values {
	return url.Values{"vectorNamespace": {f.Namespace}, "docId": {f.DocID}}
}

// VectorDocuments returns a page of an index's documents, oldest first.
func (c *Client) VectorDocuments(ctx context.Context, index string, filter DocumentFilter, start, size int) (model.SearchResult[model.VectorDocument], error) {
	query := filter.query()
	query.Set("start", strconv.Itoa(start))
	query.Set("size", strconv.Itoa(size))
	return get[model.SearchResult[model.VectorDocument]](ctx, c, query, "vectors", index, "documents")
}

// DeleteVectorDocuments deletes some of an index's documents, and counts them. The filter must not be empty.
func (c *Client) DeleteVectorDocuments(ctx context.Context, index string, filter DocumentFilter) (int, error) {
	reply, err := fetch[model.DeletedDocuments](ctx, c, call{method: http.MethodDelete, path: path("vectors", index, "documents"), query: filter.query()})
	return reply.Deleted, err
}

// DeleteVectorIndex deletes an index with all its documents.
func (c *Client) DeleteVectorIndex(ctx context.Context, index string) error {
	return c.do(ctx, call{method: http.MethodDelete, path: path("vectors", index)})
}
