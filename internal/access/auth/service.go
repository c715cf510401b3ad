// Package auth finds out who is calling, keeps the access keys and people's sessions, and knows which content only an admin may send.
//
// A caller shows one of four things: a key's secret, a token that stands for a key, a JWT of the identity provider,
// or the cookie of a session. Each resolves to a route.Caller.
package auth

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/attacca-engine/attacca/internal/access/provider"
	"github.com/attacca-engine/attacca/internal/base/fault"
)

// The defaults of the settings. Conductor's SDKs renew a token after 45 minutes.
const (
	DefaultTokenLifetime   = time.Hour
	DefaultSessionLifetime = 8 * time.Hour
)

// The kinds of fault of a caller who is not let in.
var (
	ErrNoKey = errors.New("no valid key")
	// ErrExpired is an ErrNoKey that a new token would mend.
	ErrExpired   = fmt.Errorf("%w: expired", ErrNoKey)
	ErrForbidden = fault.ErrForbidden
)

// How a sign-in was made, and how it ended.
const (
	methodKey      = "key"
	methodProvider = "provider"

	resultOK          = "ok"
	resultRefused     = "refused"
	resultLimited     = "limited"
	resultUnavailable = "unavailable"
)

// Service signs callers in, and lets an admin manage the keys. A node has one, which is safe for concurrent use.
type Service struct {
	Keys *Keyring
	// NoAuth ignores the keys, and lets the server be reached under any host name.
	NoAuth        bool
	TokenLifetime time.Duration
	// SignedIn, unless nil, is told of each sign-in that is tried.
	SignedIn func(method, result string)

	// Provider is nil unless people can sign in. The fields after it are needed only then.
	Provider  *provider.Provider
	Sessions  *Sessions
	PublicURL string
	Logger    *slog.Logger

	failures failures
}

// KeysOn reports whether a caller must say who they are.
func (s *Service) KeysOn() bool { return !s.NoAuth && (s.Provider != nil || s.Keys.On()) }

func (s *Service) report(method, result string) {
	if s.SignedIn != nil {
		s.SignedIn(method, result)
	}
}
