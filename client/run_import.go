package client

import (
	"context"
	"net/http"

	"github.com/attacca-engine/attacca/model"
)

// ImportRuns stores a family of runs that was read from Conductor, whole or not at all, under the ids that it has there.
// It fails with ErrInvalid if the family cannot go on here, and with ErrConflict if one of its ids is taken or its note has changed.
// The caller must see that the originals go no further, as `attacca import --runs` does.
func (c *Client) ImportRuns(ctx context.Context, family model.RunImport) (model.ImportResult, error) {
	return post[model.ImportResult](ctx, c, family, "admin", "import")
}

// ImportNote returns the note on the family of a top run, which is empty if there is none.
func (c *Client) ImportNote(ctx context.Context, id string) (model.ImportNote, error) {
	return get[model.ImportNote](ctx, c, nil, "admin", "import", id)
}

// SaveImportNote replaces a note, and returns it with its new Version. It fails with ErrConflict unless the stored one has note's Version.
func (c *Client) SaveImportNote(ctx context.Context, id string, note model.ImportNote) (model.ImportNote, error) {
	return fetch[model.ImportNote](ctx, c, call{method: http.MethodPut, path: path("admin", "import", id), body: note, repeat: ifUnsent})
}
