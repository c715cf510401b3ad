package api

import (
	"math"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/model"
)

func accessRoutes() []*route {
	moment := func(name string) param { return number(name, 0, 0, math.MaxInt64) }
	return []*route{
		{"POST /api/token", anyone, "Sign in as Conductor's SDKs do; a server without keys answers 404", signIn, nil, model.TokenRequest{}, model.Token{}},
		{"GET /api/whoami", viewer, "Get the caller's name and role", whoAmI, nil, nil, model.Identity{}},
		{"POST /api/keys", admin, "Make a key, and return its secret this once", createKey, nil, model.Key{}, model.NewKey{}},
		{"GET /api/keys", auditor, "List the keys", listKeys, nil, nil, []model.Key{}},
		{"DELETE /api/keys/{name}", admin, "Revoke a key", revokeKey, nil, nil, void{}},
		{"GET /api/audit", auditor, "Page through the audit log, newest first", getAuditLog,
			query(stored("key"), stored("workflowId"), moment("from"), moment("to"), count("start", 0), number("size", 100, 0, maxPage)),
			nil, model.SearchResult[model.AuditEntry]{}},
	}
}

// signIn answers with the secret itself, so a token never expires and ends with its key.
func signIn(c *call) error {
	// An SDK that is told 404 never asks again, so the first key must not be missed.
	if err := c.Access.Keys.Refresh(c.ctx); err != nil && !c.Access.NoAuth {
		return err
	}
	if !c.Access.keysOn() {
		return fault.NotFound("this server has no keys, and needs no token")
	}
	var request model.TokenRequest
	if err := c.decode(&request); err != nil {
		return err
	}
	key, err := c.Access.Keys.Find(c.ctx, request.KeySecret)
	if err != nil {
		return err
	}
	if key == nil || key.Name != request.KeyID {
		return fault.New(errNoKey, "no key has that name (keyId) and that secret (keySecret)")
	}
	c.writer.Header().Set("Cache-Control", "no-store")
	return c.sendJSON(model.Token{Token: request.KeySecret}, nil)
}

func whoAmI(c *call) error {
	if c.key == nil {
		return c.sendJSON(model.Identity{Role: model.RoleAdmin}, nil)
	}
	return c.sendJSON(model.Identity{KeysOn: true, Name: c.key.Name, Role: c.key.Role, TaskTypes: c.key.TaskTypes}, nil)
}

func createKey(c *call) error {
	var key model.Key
	if err := c.decode(&key); err != nil {
		return err
	}
	key.CreatedBy = c.keyName()
	c.writer.Header().Set("Cache-Control", "no-store")
	return c.sendJSON(c.Access.Keys.Create(c.ctx, key))
}

func listKeys(c *call) error { return c.sendJSON(c.Access.Keys.List(c.ctx)) }

func revokeKey(c *call) error { return c.sendVoid(c.Access.Keys.Revoke(c.ctx, c.text("name"))) }
