package provider

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"github.com/attacca-engine/attacca/internal/base/fault"
)

// Flow is one sign-in by authorization code. The browser keeps it while the person is at the provider, so any node can finish it.
type Flow struct {
	State    string `json:"state"`
	Nonce    string `json:"nonce"`
	Verifier string `json:"verifier"`
}

// Begin returns a new flow, and the provider's page that the person must visit.
func (p *Provider) Begin(ctx context.Context, redirectURL string) (flow Flow, page string, err error) {
	config, err := p.codeConfig(ctx, redirectURL)
	if err != nil {
		return flow, "", err
	}
	flow = Flow{State: rand.Text(), Nonce: rand.Text(), Verifier: oauth2.GenerateVerifier()}
	return flow, config.AuthCodeURL(flow.State, oidc.Nonce(flow.Nonce), oauth2.S256ChallengeOption(flow.Verifier)), nil
}

// Finish trades the code that the person came back with for who they are.
func (p *Provider) Finish(ctx context.Context, redirectURL string, flow Flow, code string) (Person, error) {
	config, err := p.codeConfig(ctx, redirectURL)
	if err != nil {
		return Person{}, err
	}
	tokens, err := config.Exchange(oidc.ClientContext(ctx, p.client), code, oauth2.VerifierOption(flow.Verifier))
	if IsRefusal(err) {
		return Person{}, fmt.Errorf("the identity provider refused the code: %.300s", err.Error())
	} else if err != nil {
		return Person{}, fault.Unavailable("the identity provider did not take the code: %.300s", err.Error())
	}
	token, err := p.verify(ctx, IDTokenIn(tokens), []string{p.settings.ClientID})
	if err != nil {
		return Person{}, fmt.Errorf("the ID token is not valid: %w", err)
	}
	if token.Nonce != flow.Nonce {
		return Person{}, errors.New("the ID token is of another sign-in")
	}
	return p.personIn(token)
}

func (p *Provider) codeConfig(ctx context.Context, redirectURL string) (*oauth2.Config, error) {
	known, err := p.current(ctx)
	if err != nil {
		return nil, err
	}
	s := p.settings
	config := &oauth2.Config{
		ClientID: s.ClientID, ClientSecret: s.ClientSecret, Endpoint: known.Endpoint, RedirectURL: redirectURL, Scopes: known.ScopesFor(s.Scopes),
	}
	if s.ClientSecret == "" {
		config.Endpoint.AuthStyle = oauth2.AuthStyleInParams
	}
	return config, nil
}

// IDTokenIn returns the ID token that came with an access token, or "".
func IDTokenIn(tokens *oauth2.Token) string {
	jwt, _ := tokens.Extra("id_token").(string)
	return jwt
}

// IsRefusal reports whether a request for tokens failed by the provider's word, so that trying again would not help.
func IsRefusal(err error) bool {
	refusal, answered := errors.AsType[*oauth2.RetrieveError](err)
	return answered && refusal.Response.StatusCode < http.StatusInternalServerError && refusal.Response.StatusCode != http.StatusTooManyRequests
}
