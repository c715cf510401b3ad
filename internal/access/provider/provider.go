// Package provider is the client of an OpenID Connect provider. It learns who a person is, and gives their groups roles.
//
// Nothing here is needed to start a server or to check a key, so a provider that is down stops only people's sign-ins.
package provider

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/sync/singleflight"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

const (
	// rediscoverInterval is how long a signing key that the provider has withdrawn can go on being trusted.
	rediscoverInterval = time.Hour
	// readInterval is the least time between two reads of the provider's metadata, or of its keys.
	readInterval = time.Second
)

// Provider is safe for concurrent use.
type Provider struct {
	settings Settings
	rules    []roleRule
	// Strangers' requests can cause reads of metadata and keys, so those have clients that keep a pace.
	client, metadataClient, keysClient *http.Client

	known       atomic.Pointer[discovered]
	discovering singleflight.Group
}

type discovered struct {
	Metadata
	keys *oidc.RemoteKeySet
}

// New checks the settings, and contacts nobody. It returns nil if they name no provider.
func New(settings Settings) (p *Provider, err error) {
	if settings.isZero() {
		return nil, nil
	}
	if err := settings.check(); err != nil {
		return nil, err
	}
	settings.CLIClientID = cmp.Or(settings.CLIClientID, settings.ClientID)
	p = &Provider{settings: settings}
	for _, text := range settings.Role {
		rule, err := parseRoleRule(text)
		if err != nil {
			return nil, err
		}
		p.rules = append(p.rules, rule)
	}
	if p.client, err = NewHTTPClient(settings.CA); err != nil {
		return nil, fmt.Errorf("--oidc-ca: %w", err)
	}
	p.metadataClient, p.keysClient = paced(p.client), paced(p.client)
	return p, nil
}

// Describe returns what attacca login needs to know.
func (p *Provider) Describe() model.IdentityProvider {
	return model.IdentityProvider{Issuer: p.settings.Issuer, ClientID: p.settings.CLIClientID, Scopes: p.settings.Scopes}
}

// Watch reads the provider's metadata now, so that the log shows a mistake in the settings, and then again until ctx ends.
func (p *Provider) Watch(ctx context.Context, logger *slog.Logger) {
	for more := true; more; more = backoff.Sleep(ctx, rediscoverInterval) {
		if _, err := p.discover(ctx); err != nil && ctx.Err() == nil {
			logger.Warn("people may be unable to sign in, but keys work", "error", err)
		}
	}
}

func (p *Provider) current(ctx context.Context) (*discovered, error) {
	if known := p.known.Load(); known != nil {
		return known, nil
	}
	return p.discover(ctx)
}

// discover shares one read among those who wait together.
func (p *Provider) discover(ctx context.Context) (*discovered, error) {
	done := p.discovering.DoChan("", func() (any, error) {
		metadata, err := Discover(context.Background(), p.metadataClient, p.settings.Issuer)
		if err != nil {
			return nil, fault.Unavailable("%w", err)
		}
		p.known.Store(&discovered{metadata, oidc.NewRemoteKeySet(oidc.ClientContext(context.Background(), p.keysClient), metadata.KeysURL)})
		return nil, nil
	})
	select {
	case result := <-done:
		return p.known.Load(), result.Err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// paced returns a client that waits readInterval between requests, which must come one at a time.
func paced(client *http.Client) *http.Client {
	return &http.Client{Transport: &pacedTransport{next: client.Transport}, Timeout: client.Timeout}
}

type pacedTransport struct {
	next http.RoundTripper
	last atomic.Int64
}

func (t *pacedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if wait := min(readInterval-time.Since(time.UnixMilli(t.last.Load())), readInterval); wait > 0 && !backoff.Sleep(r.Context(), wait) {
		return nil, r.Context().Err()
	}
	t.last.Store(time.Now().UnixMilli())
	return t.next.RoundTrip(r)
}
