package notify

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
)

const (
	keyPrefix = "whsec_"
	// minKeyBytes is the least that Standard Webhooks allows.
	minKeyBytes = 24
	// SealedName is what the stored key is encrypted under. No secret can have this name.
	SealedName = "webhook signing key"
)

var secretEntry = state.EntryRef{Kind: "setting", ID: "webhook-secret"}

// SealedKey returns the entry of the stored signing key, or nil unless there is one that is encrypted.
func SealedKey(ctx context.Context, from store.Entries) (*state.Entry, error) {
	entry, err := from.Entry(ctx, secretEntry)
	if err != nil || entry.Version == 0 || strings.HasPrefix(string(entry.Body), keyPrefix) {
		return nil, err
	}
	return entry, nil
}

func splitKeys(setting string) []string { return strings.Fields(strings.ReplaceAll(setting, ",", " ")) }

func checkKey(key string) error {
	raw, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(key, keyPrefix))
	switch {
	case err != nil:
		return errors.New("--webhook-secret must be whsec_ followed by base64")
	case len(raw) < minKeyBytes:
		return fmt.Errorf("--webhook-secret has a key of %d bytes, and needs at least %d: put whsec_ before the output of openssl rand -base64 32", len(raw), minKeyBytes)
	}
	return nil
}

// WebhookSecret returns the key that signs deliveries. Of several keys it returns the first.
func (n *Notifier) WebhookSecret(ctx context.Context) (string, error) {
	keys, err := n.keys(ctx)
	return cmp.Or(keys...), err
}

// keys returns those of the setting, or else the stored one, which the first node to need it makes for all.
func (n *Notifier) keys(ctx context.Context) ([]string, error) {
	if keys := splitKeys(n.Secret); len(keys) > 0 {
		return keys, nil
	}
	for n.storedKey.Load() == nil {
		entry, err := n.host.Store.Entry(ctx, secretEntry)
		if err != nil {
			return nil, err
		}
		if entry.Version == 0 {
			raw := make([]byte, 32)
			_, _ = rand.Read(raw) // never fails
			if err := n.storeKey(entry, keyPrefix+base64.StdEncoding.EncodeToString(raw)); err != nil {
				return nil, err
			}
			continue
		}
		key := string(entry.Body)
		if !strings.HasPrefix(key, keyPrefix) {
			if key, err = n.host.Catalog.Vault.Unseal(SealedName, entry.Body); err != nil {
				return nil, fmt.Errorf("%w; give that key, or a new --webhook-secret", err)
			}
		}
		n.storedKey.Store(&key)
	}
	return []string{*n.storedKey.Load()}, nil
}

// storeKey does not mind losing to another node.
func (n *Notifier) storeKey(entry *state.Entry, key string) (err error) {
	entry.Body = []byte(key)
	if n.host.Catalog.Vault.CanSeal() {
		if entry.Body, err = n.host.Catalog.Vault.Seal(SealedName, key); err != nil {
			return err
		}
	}
	return entries.IgnoreRace(n.host.CommitEntries(state.EntryWrite{Entry: *entry}))
}

// sealStoredKey encrypts a key that was made while the server had nothing to encrypt it with.
func (n *Notifier) sealStoredKey(ctx context.Context) {
	if !n.host.Catalog.Vault.CanSeal() {
		return
	}
	entry, err := n.host.Store.Entry(ctx, secretEntry)
	if err == nil && strings.HasPrefix(string(entry.Body), keyPrefix) {
		err = n.storeKey(entry, string(entry.Body))
	}
	if err != nil && ctx.Err() == nil {
		n.host.Logger.Warn("the key that signs callbacks stays unencrypted until the next start", "error", err)
	}
}

// sign returns a signature by each key.
func (n *Notifier) sign(ctx context.Context, id string, now time.Time, body []byte) (string, error) {
	keys, err := n.keys(ctx)
	if err != nil {
		return "", err
	}
	signatures := make([]string, len(keys))
	for i, key := range keys {
		signer, err := webhooks.NewWebhook(key)
		if err != nil {
			return "", err
		}
		if signatures[i], err = signer.Sign(id, now, body); err != nil {
			return "", err
		}
	}
	return strings.Join(signatures, " "), nil
}
