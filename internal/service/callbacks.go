package service

import (
	"context"

	"github.com/attacca-engine/attacca/model"
)

// Callbacks shows and repeats the notices of runs' endings.
type Callbacks interface {
	// Callbacks lists a run's deliveries, oldest first.
	Callbacks(ctx context.Context, runID string) ([]model.CallbackDelivery, error)
	// Resend makes a delivery pending again, under the same id.
	Resend(ctx context.Context, runID, id string) error
	// WebhookSecret returns the key that signs deliveries.
	WebhookSecret(ctx context.Context) (string, error)
}
