package catalog

import (
	"context"

	"github.com/attacca-engine/attacca/internal/base/etag"
	"github.com/attacca-engine/attacca/internal/store"
)

var nouns = map[store.Kind]string{
	store.WorkflowDefs: "workflow", store.TaskDefs: "task definition", store.EventHandlers: "event handler",
	store.Environment: "environment value", store.Secrets: "secret", store.Webhooks: "webhook",
}

// ETag covers all versions of a name, so that saving one cannot pass over a newer one unseen.
func (c *Catalog) ETag(ctx context.Context, kind store.Kind, name string) (string, error) {
	documents, err := c.versions(ctx, kind, name)
	if len(documents) == 0 {
		return etag.Absent, err
	}
	return etag.Of(documents), nil
}

// checkETag must be called inside an edit.
func (c *Catalog) checkETag(ctx context.Context, kind store.Kind, name string) error {
	if !etag.Asked(ctx) {
		return nil
	}
	current, err := c.ETag(ctx, kind, name)
	if err != nil {
		return err
	}
	return etag.Check(ctx, nouns[kind], name, current)
}
