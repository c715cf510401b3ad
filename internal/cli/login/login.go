// Package login signs a person in by OpenID Connect's device flow, and keeps and renews what the provider gave them.
//
// What is kept for a server is sent only to that server, and its refresh token only to the provider that issued it.
package login

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/attacca-engine/attacca/internal/access/provider"
	"github.com/attacca-engine/attacca/model"
)

// Login is one person's sign-in. Its JSON is the file that keeps it.
type Login struct {
	Issuer        string `json:"issuer"`
	ClientID      string `json:"clientId"`
	TokenURL      string `json:"tokenUrl"`
	RevocationURL string `json:"revocationUrl,omitzero"`

	// IDToken is what the server is shown: a provider's access tokens need not be JWTs.
	IDToken      string    `json:"idToken"`
	RenewAt      time.Time `json:"renewAt"`
	Expires      time.Time `json:"expires"`
	RefreshToken string    `json:"refreshToken,omitzero"`
}

// errEnded is a sign-in that can no longer be renewed.
var errEnded = errors.New("the sign-in has ended")

// New waits until the person has confirmed a code at the provider's page, both of which it gives to prompt.
func New(ctx context.Context, client *http.Client, at model.IdentityProvider, prompt func(page, code string)) (*Login, error) {
	metadata, err := provider.Discover(ctx, client, at.Issuer)
	if err != nil {
		return nil, err
	}
	if metadata.Endpoint.DeviceAuthURL == "" {
		return nil, fmt.Errorf("the identity provider %s does not offer the device flow: use a key", at.Issuer)
	}
	l := &Login{Issuer: at.Issuer, ClientID: at.ClientID, TokenURL: metadata.Endpoint.TokenURL, RevocationURL: metadata.RevocationURL}
	config := l.config()
	config.Endpoint.DeviceAuthURL, config.Scopes = metadata.Endpoint.DeviceAuthURL, metadata.ScopesFor(at.Scopes)
	if slices.Contains(metadata.Scopes, oidc.ScopeOfflineAccess) && !slices.Contains(config.Scopes, oidc.ScopeOfflineAccess) {
		config.Scopes = append(config.Scopes, oidc.ScopeOfflineAccess)
	}
	ctx = oidc.ClientContext(ctx, client)
	device, err := config.DeviceAuth(ctx)
	if err != nil {
		return nil, fmt.Errorf("the identity provider began no device flow for %q, which must be a public client (--oidc-cli-client-id): %w", at.ClientID, err)
	}
	prompt(cmp.Or(device.VerificationURIComplete, device.VerificationURI), device.UserCode)
	tokens, err := config.DeviceAccessToken(ctx, device)
	if err != nil {
		if !device.Expiry.IsZero() && time.Now().After(device.Expiry) {
			return nil, errors.New("the code was not confirmed in time")
		}
		return nil, fmt.Errorf("the sign-in was not confirmed: %w", err)
	}
	return l, l.take(ctx, tokens)
}

func (l *Login) config() *oauth2.Config {
	return &oauth2.Config{ClientID: l.ClientID, Endpoint: oauth2.Endpoint{TokenURL: l.TokenURL, AuthStyle: oauth2.AuthStyleInParams}}
}

// take keeps the provider's answer. It reads the ID token only for its lifetime, and leaves checking it to the server.
func (l *Login) take(ctx context.Context, tokens *oauth2.Token) error {
	l.RefreshToken = cmp.Or(tokens.RefreshToken, l.RefreshToken)
	jwt := provider.IDTokenIn(tokens)
	read, err := oidc.NewVerifier(l.Issuer, nil, &oidc.Config{
		SkipClientIDCheck: true, SkipExpiryCheck: true, InsecureSkipSignatureCheck: true, SupportedSigningAlgs: provider.Algorithms,
	}).Verify(ctx, jwt)
	if err != nil {
		return fmt.Errorf("the identity provider gave no ID token that can be used: %w", err)
	}
	// Counted from now, since this machine's clock may differ from the provider's.
	lifetime := read.Expiry.Sub(cmp.Or(read.IssuedAt, time.Now()))
	l.IDToken, l.Expires, l.RenewAt = jwt, time.Now().Add(lifetime), time.Now().Add(lifetime-min(lifetime/2, time.Minute))
	return nil
}

func (l *Login) renew(ctx context.Context, client *http.Client) error {
	if l.RefreshToken == "" {
		return errEnded
	}
	tokens, err := l.config().TokenSource(oidc.ClientContext(ctx, client), &oauth2.Token{RefreshToken: l.RefreshToken}).Token()
	if provider.IsRefusal(err) {
		return errEnded
	} else if err != nil {
		return fmt.Errorf("your sign-in could not be renewed at %s: %w", l.Issuer, err)
	}
	if l.take(ctx, tokens) != nil {
		return errEnded // a provider need not renew the ID token
	}
	return nil
}

// Revoke tells the provider to renew the sign-in no more, if it has a way to be told.
func (l *Login) Revoke(ctx context.Context, client *http.Client) error {
	if l.RefreshToken == "" || l.RevocationURL == "" {
		return nil
	}
	form := url.Values{"client_id": {l.ClientID}, "token": {l.RefreshToken}, "token_type_hint": {"refresh_token"}}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, l.RevocationURL, strings.NewReader(form.Encode()))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", l.RevocationURL, response.Status)
	}
	return nil
}
