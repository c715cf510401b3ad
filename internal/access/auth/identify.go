package auth

import (
	"net/http"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/route"
)

// Identify returns who sent a request. That is nil, with no error, only while the server is open.
func (s *Service) Identify(r *http.Request) (*route.Caller, error) {
	secret := secretIn(r.Header)
	if secret != "" && !s.NoAuth {
		if caller, err := s.Keys.Find(r.Context(), secret); caller != nil || err != nil {
			return caller, err
		}
	}
	switch {
	case !s.KeysOn():
		return nil, nil
	case secret != "":
		return nil, fault.New(ErrNoKey, "the key is not valid, or has been revoked")
	}
	return nil, fault.New(ErrNoKey, "this server needs a key: send it as Authorization: Bearer KEY, or set ATTACCA_KEY for the command line")
}

// secretIn also reads the header in which Conductor's SDKs send their token.
func secretIn(header http.Header) string {
	if scheme, secret, _ := strings.Cut(header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(secret)
	}
	return header.Get("X-Authorization")
}
