package client

import (
	"context"

	"github.com/attacca-engine/attacca/model"
)

// Explain says what each open task of a run and of its sub-workflows waits for. The list is empty once the run has ended.
func (c *Client) Explain(ctx context.Context, id string) ([]model.Explanation, error) {
	return get[[]model.Explanation](ctx, c, nil, "workflow", id, "explain")
}
