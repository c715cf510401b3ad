package api

import (
	"context"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
)

func listEnvironment(c *call) error { return c.sendJSON(c.Catalog.Environment(c.ctx)) }

func getEnv(c *call) error {
	view, err := c.Catalog.Fresh(c.ctx)
	if err != nil {
		return err
	}
	value, _, err := view.Env(c.ctx, c.text("key"))
	return c.sendText(value, err)
}

func putEnv(c *call) error { return putSetting(c, c.Catalog.PutEnv) }

func putSecret(c *call) error { return putSetting(c, c.Catalog.PutSecret) }

func putSetting(c *call, put func(ctx context.Context, key, value string) error) error {
	body, err := c.body()
	if err != nil {
		return err
	}
	return c.sendVoid(c.edit(func() error { return put(c.ctx, c.text("key"), string(body)) }))
}

func deleteEnv(c *call) error {
	return c.sendVoid(c.edit(func() error { return c.Catalog.DeleteEnv(c.ctx, c.text("key")) }))
}

func deleteSecret(c *call) error {
	return c.sendVoid(c.edit(func() error { return c.Catalog.DeleteSecret(c.ctx, c.text("key")) }))
}

func listSecretNames(c *call) error { return c.sendJSON(c.Catalog.SecretNames(c.ctx)) }

// secretInfo describes a secret without any part of its value.
type secretInfo struct {
	Name string `json:"name"`
}

func listSecrets(c *call) error {
	names, err := c.Catalog.SecretNames(c.ctx)
	infos := make([]secretInfo, len(names))
	for i, name := range names {
		infos[i].Name = name
	}
	return c.sendJSON(infos, err)
}

func getSecret(c *call) error {
	key := c.text("key")
	if err := catalog.CheckKey(key); err != nil {
		return err
	}
	view, err := c.Catalog.Fresh(c.ctx)
	if err != nil {
		return err
	}
	value, found, err := view.Secret(c.ctx, key)
	if err == nil && !found {
		return fault.NotFound("No such secret: %s", key)
	}
	c.writer.Header().Set("Cache-Control", "no-store")
	return c.sendText(value, err)
}

func hasSecret(c *call) error {
	if err := catalog.CheckKey(c.text("key")); err != nil {
		return err
	}
	return c.sendJSON(c.Catalog.HasSecret(c.ctx, c.text("key")))
}
