package provider

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/attacca-engine/attacca/internal/base/certs"
)

const callTimeout = 10 * time.Second

// NewHTTPClient returns a client for a provider, which also trusts the certificates in a PEM file, if one is named.
func NewHTTPClient(caFile string) (*http.Client, error) {
	roots, err := certs.SystemAnd(caFile)
	transport := &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: &tls.Config{RootCAs: roots}, DisableKeepAlives: true}
	return &http.Client{Transport: transport, Timeout: callTimeout}, err
}

// Metadata is what a provider says of itself.
type Metadata struct {
	Endpoint      oauth2.Endpoint `json:"-"`
	KeysURL       string          `json:"jwks_uri"`
	RevocationURL string          `json:"revocation_endpoint"`
	Scopes        []string        `json:"scopes_supported"`
}

// Discover asks a provider for its metadata.
func Discover(ctx context.Context, client *http.Client, issuer string) (found Metadata, err error) {
	if err := checkAddress(issuer); err != nil {
		return found, fmt.Errorf("the identity provider's address %w", err)
	}
	remote, err := oidc.NewProvider(oidc.ClientContext(ctx, client), issuer)
	if err == nil {
		found.Endpoint = remote.Endpoint()
		err = remote.Claims(&found)
	}
	if err != nil {
		return found, fmt.Errorf("the identity provider %s cannot be used: %.500s", issuer, err.Error())
	}
	return found, nil
}

// ScopesFor returns the scopes to ask for, given those of the settings. Some providers list a person's groups only
// under the scope groups, and others refuse a scope that they do not know.
func (m Metadata) ScopesFor(configured []string) []string {
	scopes := slices.Clone(configured)
	if len(scopes) == 0 {
		if scopes = []string{"profile", "email"}; slices.Contains(m.Scopes, "groups") {
			scopes = append(scopes, "groups")
		}
	}
	if !slices.Contains(scopes, oidc.ScopeOpenID) {
		scopes = slices.Insert(scopes, 0, oidc.ScopeOpenID)
	}
	return scopes
}
