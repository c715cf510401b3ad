package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"

	"github.com/attacca-engine/attacca/model"
)

// SaveWebhook creates a webhook, or replaces the one of its name. It returns it as stored, with its ID and URL.
func (c *Client) SaveWebhook(ctx context.Context, webhook *model.Webhook) (*model.Webhook, error) {
	saved, refusal := c.replaceWebhook(ctx, webhook)
	if !errors.Is(refusal, ErrNotFound) {
		return saved, refusal
	}
	saved, refusal = fetch[*model.Webhook](ctx, c, call{method: http.MethodPost, path: path("metadata", "webhook"), body: webhook})
	if errors.Is(refusal, ErrConflict) { // another caller, or an earlier try, may just have made it
		if saved, err := c.replaceWebhook(ctx, webhook); !errors.Is(err, ErrNotFound) {
			return saved, err
		}
	}
	return saved, refusal
}

func (c *Client) replaceWebhook(ctx context.Context, webhook *model.Webhook) (*model.Webhook, error) {
	old, err := c.Webhook(ctx, webhook.Name)
	if err != nil {
		return nil, err
	}
	return fetch[*model.Webhook](ctx, c, call{method: http.MethodPut, path: path("metadata", "webhook", old.ID), body: webhook})
}

// Webhooks lists the webhooks by name, with their secrets hidden.
func (c *Client) Webhooks(ctx context.Context) ([]*model.Webhook, error) {
	return get[[]*model.Webhook](ctx, c, nil, "metadata", "webhook")
}

// Webhook returns the webhook of a name.
func (c *Client) Webhook(ctx context.Context, name string) (*model.Webhook, error) {
	webhooks, err := c.Webhooks(ctx)
	if err != nil {
		return nil, err
	}
	for _, webhook := range webhooks {
		if webhook.Name == name {
			return webhook, nil
		}
	}
	return nil, fmt.Errorf("the webhook %q is %w", name, ErrNotFound)
}

// DeleteWebhook deletes the webhook of a name.
func (c *Client) DeleteWebhook(ctx context.Context, name string) error {
	webhook, err := c.Webhook(ctx, name)
	if err != nil {
		return err
	}
	return c.do(ctx, call{method: http.MethodDelete, path: path("metadata", "webhook", webhook.ID), repeat: ifUnsent})
}

// WaitForWebhook is a step that ends with a delivery which has each value at its JSONPath. A value may be an expression.
func WaitForWebhook(ref string, matches map[string]any) Step {
	return System(model.TypeWaitForWebhook, ref).With("matches", matches)
}

// WebhookDeliveries returns what became of a webhook's deliveries, newest first: a line for each of their effects.
func (c *Client) WebhookDeliveries(ctx context.Context, name string, page Page) (model.SearchResult[model.EventLogEntry], error) {
	return c.EventLog(ctx, (&model.Webhook{Name: name}).Event(), page)
}
