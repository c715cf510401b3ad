package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/attacca-engine/attacca/internal/access/auth"
	"github.com/attacca-engine/attacca/internal/access/provider"
)

// OIDC says how people sign in by OpenID Connect. The zero value has only keys.
type OIDC provider.Settings

// preparePeople checks the settings of signing in. It does not contact the provider, which may be down.
func (s *Server) preparePeople() (err error) {
	a := s.config.Access
	for flag, lifetime := range map[string]time.Duration{"--token-lifetime": a.TokenLifetime, "--session-lifetime": a.SessionLifetime} {
		if lifetime != 0 && lifetime < time.Second {
			return fmt.Errorf("%s must be at least 1s, but is %v", flag, lifetime)
		}
	}
	if s.provider, err = provider.New(provider.Settings(a.OIDC)); s.provider != nil && s.config.NoAuth {
		return errors.New("--no-auth lets anyone in, so it cannot go with --oidc-issuer")
	}
	return err
}

func (s *Server) authService() auth.Service {
	c := s.config
	return auth.Service{
		Keys: s.keys, NoAuth: c.NoAuth, TokenLifetime: c.Access.TokenLifetime, SignedIn: s.telemetry.SignedIn,
		Provider: s.provider, PublicURL: c.PublicURL, Logger: c.Logger,
		Sessions: auth.NewSessions(s.entryStore(), cmp.Or(c.Access.SessionLifetime, auth.DefaultSessionLifetime)),
	}
}

// launchPeople starts background work, which ends when the engine drains.
func (s *Server) launchPeople() {
	if s.provider != nil {
		s.home.engine.Background(func(intake, _ context.Context) { s.provider.Watch(intake, s.config.Logger) })
		s.home.engine.Background(func(intake, _ context.Context) { _ = s.home.host.Prune(intake, auth.SessionExpiry) })
	}
}
