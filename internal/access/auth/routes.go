package auth

import (
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// ErrNoKey is the kind of fault of a caller who has no valid key.
var ErrNoKey = errors.New("no valid key")

// Service signs callers in, and lets an admin manage the keys.
type Service struct {
	Keys *Keyring
	// NoAuth ignores the keys, and lets the server be reached under any host name.
	NoAuth bool
}

// KeysOn reports whether a caller needs one.
func (s *Service) KeysOn() bool { return !s.NoAuth && s.Keys.On() }

// Routes returns the routes of signing in and of keys.
func (s *Service) Routes() []route.Route {
	return []route.Route{
		route.TakesAndReturns("POST /api/token", route.Anyone, "Sign in as Conductor's SDKs do; a server without keys answers 404", s.signIn, route.Before(s.needKeys)),
		route.Returns("GET /api/whoami", route.Viewer, "Get the caller's name and role", whoAmI),
		route.TakesAndReturns("POST /api/keys", route.Admin, "Make a key, and return its secret this once", s.create),
		route.Returns("GET /api/keys", route.Auditor, "List the keys", route.OfNothing(s.Keys.List)),
		route.Does("DELETE /api/keys/{name}", route.Admin, "Revoke a key", route.OnPath(s.Keys.Revoke)),
	}
}

func (s *Service) needKeys(r *route.Request) error {
	// An SDK that is told 404 never asks again, so the first key must not be missed.
	if err := s.Keys.Refresh(r.Ctx); err != nil && !s.NoAuth {
		return err
	}
	if !s.KeysOn() {
		return fault.NotFound("this server has no keys, and needs no token")
	}
	return nil
}

// signIn answers with the secret itself, so a token never expires and ends with its key.
func (s *Service) signIn(r *route.Request, request *model.TokenRequest) (*model.Token, error) {
	caller, err := s.Keys.Find(r.Ctx, request.KeySecret)
	if err != nil {
		return nil, err
	}
	if caller == nil || caller.Name() != request.KeyID {
		return nil, fault.New(ErrNoKey, "no key has that name (keyId) and that secret (keySecret)")
	}
	r.NoStore()
	return &model.Token{Token: request.KeySecret}, nil
}

func whoAmI(r *route.Request) (model.Identity, error) {
	if r.Key == nil {
		return model.Identity{Role: model.RoleAdmin}, nil
	}
	return model.Identity{KeysOn: true, Name: r.Key.Name, Role: r.Key.Role, TaskTypes: r.Key.TaskTypes}, nil
}

func (s *Service) create(r *route.Request, key *model.Key) (*model.NewKey, error) {
	key.CreatedBy = r.KeyName()
	r.NoStore()
	return s.Keys.Create(r.Ctx, *key)
}
