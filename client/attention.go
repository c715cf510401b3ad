package client

import (
	"context"
	"net/http"

	"github.com/attacca-engine/attacca/model"
)

// Attention lists what someone should look at: failures, and work that is stuck or late.
func (c *Client) Attention(ctx context.Context) (*model.Attention, error) {
	return get[*model.Attention](ctx, c, nil, "attention")
}

// Dismiss takes a concern off that list, for everyone, until there is a new one of its kind and name.
func (c *Client) Dismiss(ctx context.Context, dismissal model.Dismissal) error {
	return c.do(ctx, call{method: http.MethodPost, path: path("attention", "dismiss"), body: dismissal})
}
