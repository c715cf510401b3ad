package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/coreos/go-oidc/v3/oidc"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

// ErrExpired is a JWT that the provider signed, and whose time is over.
var ErrExpired = errors.New("it has expired")

// Algorithms are those that a JWT may be signed with.
var Algorithms = []string{oidc.RS256, oidc.RS384, oidc.RS512, oidc.PS256, oidc.PS384, oidc.PS512, oidc.ES256, oidc.ES384, oidc.ES512, oidc.EdDSA}

// Verify returns whom a JWT stands for. If the provider is needed and is down, the error is a fault.ErrUnavailable.
func (p *Provider) Verify(ctx context.Context, jwt string) (Person, error) {
	token, err := p.verify(ctx, jwt, slices.Concat([]string{p.settings.ClientID, p.settings.CLIClientID}, p.settings.Audience))
	if err != nil {
		return Person{}, err
	}
	return p.personIn(token)
}

func (p *Provider) verify(ctx context.Context, jwt string, audiences []string) (*oidc.IDToken, error) {
	known, err := p.current(ctx)
	if err != nil {
		return nil, err
	}
	keys := &watchedKeys{KeySet: known.keys}
	// The library checks for one audience only.
	token, err := oidc.NewVerifier(p.settings.Issuer, keys, &oidc.Config{SkipClientIDCheck: true, SupportedSigningAlgs: Algorithms}).Verify(ctx, jwt)
	switch {
	case keys.unread != nil:
		return nil, fault.Unavailable("the identity provider's keys cannot be read: %.300s", keys.unread.Error())
	case errors.As(err, new(*oidc.TokenExpiredError)):
		return nil, ErrExpired
	case err != nil:
		return nil, err
	case !slices.ContainsFunc(token.Audience, func(audience string) bool { return audience != "" && slices.Contains(audiences, audience) }):
		return nil, fmt.Errorf("it is meant for %q, which is not this server", token.Audience)
	}
	return token, nil
}

// watchedKeys tells a provider that is down from a bad signature, which the verifier reports alike.
type watchedKeys struct {
	oidc.KeySet
	unread error
}

func (k *watchedKeys) VerifySignature(ctx context.Context, jwt string) ([]byte, error) {
	payload, err := k.KeySet.VerifySignature(ctx, jwt)
	k.unread = errors.Unwrap(err) // only a failure to fetch has a cause
	return payload, err
}
