package conductor

import (
	"context"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

func (m *metadata) environmentRoutes() []route.Route {
	return []route.Route{
		route.Returns("GET /api/environment", route.Viewer, "List the environment values", route.OfNothing(m.Environment)),
		route.Returns("GET /api/environment/{key}", route.Viewer, "Get an environment value; an absent one is empty", route.OfPath(m.env),
			m.tagOf(store.Environment, model.RoleViewer)),
		route.Takes("PUT /api/environment/{key}", route.Admin, "Store an environment value",
			func(r *route.Request, value *string) error { return m.Env.Put(r.Ctx, r.Text("key"), *value) }, editing),
		route.Does("DELETE /api/environment/{key}", route.Admin, "Delete an environment value", route.OnPath(m.Env.Delete), editing),

		route.Returns("GET /api/secrets", route.Viewer, "List the secrets' names", route.OfNothing(m.Secrets.Names)),
		route.Returns("POST /api/secrets", route.Viewer, "List the secrets' names", route.OfNothing(m.Secrets.Names)),
		route.Returns("GET /api/secrets/v2", route.Viewer, "List the secrets, without values", m.listSecrets),
		route.Returns("GET /api/secrets/{key}", route.Admin, "Get a secret's value", m.getSecret),
		route.Returns("GET /api/secrets/{key}/exists", route.Viewer, "Tell whether a secret exists", route.OfPath(m.hasSecret),
			m.tagOf(store.Secrets, model.RoleAdmin)),
		route.Takes("PUT /api/secrets/{key}", route.Admin, "Store a secret, encrypted",
			func(r *route.Request, value *string) error { return m.Secrets.Put(r.Ctx, r.Text("key"), *value) }, editing),
		route.Does("DELETE /api/secrets/{key}", route.Admin, "Delete a secret", route.OnPath(m.Secrets.Delete), editing),
	}
}

func (m *metadata) env(ctx context.Context, key string) (string, error) {
	current, err := m.Fresh(ctx)
	if err != nil {
		return "", err
	}
	value, _, err := current.Env(ctx, key)
	return value, err
}

// secretInfo describes a secret without any part of its value.
type secretInfo struct {
	Name string `json:"name"`
}

func (m *metadata) listSecrets(r *route.Request) (infos []secretInfo, err error) {
	names, err := m.Secrets.Names(r.Ctx)
	return slice.Map(names, func(name string) secretInfo { return secretInfo{name} }), err
}

func (m *metadata) getSecret(r *route.Request) (string, error) {
	key := r.Text("key")
	if err := catalog.CheckKey(key); err != nil {
		return "", err
	}
	current, err := m.Fresh(r.Ctx)
	if err != nil {
		return "", err
	}
	value, found, err := current.Secret(r.Ctx, key)
	if err == nil && !found {
		return "", fault.NotFound("No such secret: %s", key)
	}
	r.NoStore()
	return value, err
}

func (m *metadata) hasSecret(ctx context.Context, key string) (bool, error) {
	if err := catalog.CheckKey(key); err != nil {
		return false, err
	}
	return m.Secrets.Has(ctx, key)
}
