package outbound

import (
	"context"
	"net/http"
)

type standInKey struct{}

// WithStandIn returns a context whose HTTP requests a mock answers. They reach no network.
func WithStandIn(ctx context.Context, mock http.RoundTripper) context.Context {
	return context.WithValue(ctx, standInKey{}, mock)
}
