package client

import (
	"context"
	"net/http"
	"net/url"
	"regexp"

	"github.com/attacca-engine/attacca/model"
)

var apiOfNamespace = regexp.MustCompile(`(/ns/[^/]+)?/api$`)

// WithNamespace makes every call in a namespace, in the place of any that the address names. An empty one changes nothing,
// so os.Getenv("ATTACCA_NAMESPACE") will do. A key of exactly one namespace needs neither.
func WithNamespace(name string) Option {
	return func(c *Client) {
		if name != "" {
			c.api = apiOfNamespace.ReplaceAllLiteralString(c.api, "/ns/"+escape(name)+"/api")
		}
	}
}

// CreateNamespace makes a namespace. A name that is in use is an [ErrConflict].
func (c *Client) CreateNamespace(ctx context.Context, settings *model.Namespace) error {
	return c.do(ctx, call{method: http.MethodPost, path: path("namespaces"), body: settings, repeat: ifUnsent})
}

// UpdateNamespace replaces all of a namespace's settings.
func (c *Client) UpdateNamespace(ctx context.Context, settings *model.Namespace) error {
	return c.do(ctx, call{method: http.MethodPut, path: path("namespaces", settings.Name), body: settings})
}

// Namespace returns a namespace's settings.
func (c *Client) Namespace(ctx context.Context, name string) (*model.Namespace, error) {
	return get[*model.Namespace](ctx, c, nil, "namespaces", name)
}

// Namespaces lists by name those that the key reaches.
func (c *Client) Namespaces(ctx context.Context) ([]*model.Namespace, error) {
	return get[[]*model.Namespace](ctx, c, nil, "namespaces")
}

// DeleteNamespace removes a namespace with all its data. One with an open run is an [ErrConflict].
func (c *Client) DeleteNamespace(ctx context.Context, name string) error {
	return c.do(ctx, call{method: http.MethodDelete, path: path("namespaces", name), query: url.Values{"confirm": {name}}, repeat: ifUnsent})
}
