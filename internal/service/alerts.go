package service

import (
	"context"

	"github.com/attacca-engine/attacca/model"
)

// Alerts keeps alert rules, and shows what they have raised.
type Alerts interface {
	// ETag names the present state of one, for a conditional edit. It is empty if there is none.
	ETag(ctx context.Context, name string) (string, error)
	// SaveRule validates a rule, and creates or replaces it.
	SaveRule(ctx context.Context, rule *model.AlertRule) error
	Rule(ctx context.Context, name string) (*model.AlertRule, error)
	// Rules lists them by name.
	Rules(ctx context.Context) ([]*model.AlertRule, error)
	DeleteRule(ctx context.Context, name string) error
	// Alerts pages through the alerts of one rule, or of all if rule is empty, newest first.
	Alerts(ctx context.Context, rule string, start, size int) (*model.SearchResult[model.AlertDelivery], error)
}
