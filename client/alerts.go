package client

import (
	"context"
	"net/http"

	"github.com/attacca-engine/attacca/model"
)

// SaveAlertRule creates or replaces an alert rule.
func (c *Client) SaveAlertRule(ctx context.Context, rule *model.AlertRule) error {
	return c.do(ctx, call{method: http.MethodPost, path: path("metadata", "alerts"), body: rule})
}

// AlertRule returns an alert rule.
func (c *Client) AlertRule(ctx context.Context, name string) (*model.AlertRule, error) {
	return get[*model.AlertRule](ctx, c, nil, "metadata", "alerts", name)
}

// AlertRules lists the alert rules by name.
func (c *Client) AlertRules(ctx context.Context) ([]*model.AlertRule, error) {
	return get[[]*model.AlertRule](ctx, c, nil, "metadata", "alerts")
}

// DeleteAlertRule deletes an alert rule.
func (c *Client) DeleteAlertRule(ctx context.Context, name string) error {
	return c.do(ctx, call{method: http.MethodDelete, path: path("metadata", "alerts", name), repeat: ifUnsent})
}

// Alerts returns a rule's recent alerts and how far each has come, newest first. An empty rule stands for all.
func (c *Client) Alerts(ctx context.Context, rule string, page Page) (model.SearchResult[model.AlertDelivery], error) {
	query := page.query()
	query.Set("rule", rule)
	return get[model.SearchResult[model.AlertDelivery]](ctx, c, query, "alerts")
}
