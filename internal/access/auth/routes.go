package auth

import (
	"cmp"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// Routes returns the routes of signing in and of keys.
func (s *Service) Routes() []route.Route {
	return append(s.loginRoutes(),
		route.TakesAndReturns("POST /api/token", route.Anyone, "Trade a key for a short-lived token, as Conductor's SDKs do; a server without keys answers 404",
			s.signIn, route.Before(s.needKeys)),
		route.Returns("GET /api/whoami", route.Viewer, "Get the caller's name, role and namespaces", whoAmI),
		route.TakesAndReturns("POST /api/keys", route.Admin, "Make a key, and return its secret this once", s.create),
		route.Returns("GET /api/keys", route.Auditor, "List the keys that lie within the caller's namespaces", s.list),
		route.Does("DELETE /api/keys/{name}", route.Admin, "Revoke a key", s.revoke),
		route.Does("DELETE /api/sessions/{name}", route.Admin, "Sign a person out of the console, in every browser", s.endSessions,
			route.StoredName("name"), route.Before(s.needProvider), route.SpansServer),
	)
}

func (s *Service) needKeys(r *route.Request) error {
	// An SDK that is told 404 never asks again, so the first key must not be missed.
	if !s.KeysOn() && !s.NoAuth {
		if err := s.Keys.Refresh(r.Ctx); err != nil {
			return err
		}
	}
	if !s.KeysOn() {
		return fault.NotFound("this server has no keys, and needs no token")
	}
	return nil
}

func (s *Service) signIn(r *route.Request, request *model.TokenRequest) (*model.Token, error) {
	caller, err := s.Keys.Find(r.Ctx, request.KeySecret)
	if errors.Is(err, errUnknownKey) || err == nil && caller.Name() != request.KeyID {
		err = fault.New(ErrNoKey, "no key has that name (keyId) and that secret (keySecret)")
	}
	if errors.Is(err, ErrNoKey) {
		return nil, s.refuse(r.HTTP(), methodKey, "", err)
	} else if err != nil {
		return nil, err
	}
	token, err := s.Keys.NewToken(r.Ctx, request.KeySecret, cmp.Or(s.TokenLifetime, DefaultTokenLifetime))
	if err != nil {
		return nil, err
	}
	s.report(methodKey, resultOK)
	r.NoStore()
	return &model.Token{Token: token}, nil
}

func whoAmI(r *route.Request) (model.Identity, error) {
	if r.Key == nil {
		return model.Identity{Role: model.RoleAdmin}, nil
	}
	identity := model.Identity{
		KeysOn: true, Name: r.Key.Name, Role: r.Key.Role, TaskTypes: r.Key.TaskTypes,
		Namespaces: r.Caller.Namespaces(), Groups: r.Caller.Groups, Expires: r.Key.Expires,
	}
	for _, role := range r.Key.Role.Values() {
		if r.Caller.Person && r.Caller.ReachesAll(role) {
			identity.RoleEverywhere = role
		}
	}
	return identity, nil
}

func (s *Service) create(r *route.Request, key *model.Key) (*model.NewKey, error) {
	key.CreatedBy = r.KeyName()
	r.NoStore()
	return s.Keys.createAs(r.Ctx, r.Caller, *key)
}

func (s *Service) list(r *route.Request) ([]model.Key, error) {
	keys, err := s.Keys.List(r.Ctx)
	return slices.DeleteFunc(keys, func(key model.Key) bool { return !manages(r.Caller, key) }), err
}

func (s *Service) endSessions(r *route.Request) error {
	return s.Sessions.endAllOf(r.Ctx, r.Text("name"))
}

func (s *Service) revoke(r *route.Request) error {
	return s.Keys.revokeAs(r.Ctx, r.Caller, r.Text("name"))
}
