package auth

import (
	"errors"
	"net/http"
	"strings"

	"github.com/attacca-engine/attacca/internal/access/provider"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/route"
)

// Identify returns who sent a request. That is nil, with no error, only while the server is open.
func (s *Service) Identify(r *http.Request) (*route.Caller, error) {
	if s.NoAuth {
		return nil, nil
	}
	credential := credentialIn(r.Header)
	switch {
	case credential == "":
		return s.withoutCredential(r)
	case strings.HasPrefix(credential, tokenPrefix) && s.KeysOn():
		// Never a 429: an SDK signs in again only after a 401.
		return s.Keys.FindByToken(r.Context(), credential)
	case s.Provider != nil && strings.Count(credential, ".") == 2:
		return s.byJWT(r, credential)
	}
	caller, err := s.Keys.Find(r.Context(), credential)
	switch {
	case !errors.Is(err, ErrNoKey):
		return caller, err
	case !s.KeysOn():
		return nil, nil
	}
	return nil, s.refuse(r, methodKey, hashOf(credential), err)
}

// credentialIn also reads the header in which Conductor's SDKs send their token.
func credentialIn(header http.Header) string {
	if scheme, secret, _ := strings.Cut(header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(secret)
	}
	return header.Get("X-Authorization")
}

func (s *Service) withoutCredential(r *http.Request) (*route.Caller, error) {
	switch {
	case !s.KeysOn():
		return nil, nil
	case s.Provider == nil:
		return nil, fault.New(ErrNoKey, "this server needs a key: send it as Authorization: Bearer KEY, or set ATTACCA_KEY for the command line")
	}
	secret := s.cookie(r, sessionCookie)
	if secret == "" {
		return nil, fault.New(ErrNoKey, "this server needs a sign-in: run attacca login, or send a key as Authorization: Bearer KEY")
	}
	if err := checkFromConsole(r); err != nil {
		return nil, err
	}
	person, err := s.Sessions.find(r.Context(), secret)
	if err != nil {
		return nil, err
	}
	return s.callerOf(person, ErrNoKey) // so that the console offers to sign in again
}

func (s *Service) byJWT(r *http.Request, jwt string) (*route.Caller, error) {
	person, err := s.Provider.Verify(r.Context(), jwt)
	switch {
	case err == nil:
		return s.callerOf(person, ErrForbidden)
	case errors.Is(err, provider.ErrExpired):
		return nil, fault.New(ErrExpired, "the JWT has expired")
	case errors.Is(err, fault.ErrUnavailable) || r.Context().Err() != nil:
		s.report(methodProvider, resultUnavailable)
		return nil, err
	}
	return nil, s.refuse(r, methodProvider, hashOf(jwt), fault.New(ErrNoKey, "the JWT is not valid: %.300s", err.Error()))
}

// callerOf gives a person the roles of today's settings. If there are none, it fails with the kind of fault given.
func (s *Service) callerOf(person provider.Person, noRole error) (*route.Caller, error) {
	keys := s.Provider.KeysOf(person)
	if len(keys) == 0 {
		return nil, fault.New(noRole, "%s has no role here: --oidc-role names none of their groups, which are %q", person.Name, person.Groups)
	}
	return &route.Caller{Keys: keys, Person: true, Groups: person.Groups}, nil
}
