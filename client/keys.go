package client

import (
	"context"
	"net/http"

	"github.com/attacca-engine/attacca/model"
)

// WhoAmI returns who the server takes this client to be.
func (c *Client) WhoAmI(ctx context.Context) (*model.Identity, error) {
	return get[*model.Identity](ctx, c, nil, "whoami")
}

// CreateKey makes an access key, and returns its secret this once.
func (c *Client) CreateKey(ctx context.Context, key model.Key) (*model.NewKey, error) {
	return fetch[*model.NewKey](ctx, c, call{method: http.MethodPost, path: path("keys"), body: key, repeat: ifUnsent})
}

// Keys lists by name the keys that lie within the caller's namespaces, expired ones too.
func (c *Client) Keys(ctx context.Context) ([]model.Key, error) {
	return get[[]model.Key](ctx, c, nil, "keys")
}

// EndSessions signs a person out of the console, in every browser. It fails if they have no session.
func (c *Client) EndSessions(ctx context.Context, name string) error {
	return c.do(ctx, call{method: http.MethodDelete, path: path("sessions", name), repeat: ifUnsent})
}

// RevokeKey deletes a key, and so ends its tokens.
func (c *Client) RevokeKey(ctx context.Context, name string) error {
	return c.do(ctx, call{method: http.MethodDelete, path: path("keys", name), repeat: ifUnsent})
}
