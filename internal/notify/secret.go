package notify

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/attacca-engine/attacca/internal/state"
	"github.com/attacca-engine/attacca/internal/store"
)

var secretEntry = state.EntryRef{Kind: "setting", ID: "webhook-secret"}

func signer(secret string) (*webhooks.Webhook, error) { return webhooks.NewWebhook(secret) }

// WebhookSecret implements service.Callbacks. The first node to need a secret makes it for all.
func (n *Notifier) WebhookSecret(ctx context.Context) (string, error) {
	if n.Secret != "" {
		return n.Secret, nil
	}
	for n.made.Load() == nil {
		entry, err := n.engine.Store.Entry(ctx, secretEntry)
		if err != nil {
			return "", err
		}
		if entry.Version != 0 {
			n.made.Store(new(string(entry.Body)))
			break
		}
		key := make([]byte, 32)
		_, _ = rand.Read(key) // never fails
		entry.Body = []byte("whsec_" + base64.StdEncoding.EncodeToString(key))
		if err := n.engine.Record([]state.EntryWrite{{Entry: *entry}}); err != nil && !errors.Is(err, store.ErrEntry) {
			return "", err
		}
	}
	return *n.made.Load(), nil
}

func (n *Notifier) sign(ctx context.Context, id string, now time.Time, body []byte) (string, error) {
	secret, err := n.WebhookSecret(ctx)
	if err != nil {
		return "", err
	}
	key, err := signer(secret)
	if err != nil {
		return "", err
	}
	return key.Sign(id, now, body)
}
