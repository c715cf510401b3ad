package catalog

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/conceal"
	"github.com/attacca-engine/attacca/internal/lang/signature"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// credentials are those that a webhook spells out, by their path in it. They are stored apart from it, and sealed.
type credentials map[string]string

// mapCredentials replaces a webhook's key, if its verifier has one, and the values of its headers.
func mapCredentials(w *model.Webhook, change func(path, value string) string) {
	if w.Verifier != model.VerifierHeaders {
		w.SecretValue = change("secretValue", w.SecretValue)
	}
	w.Headers = maps.Clone(w.Headers)
	for _, name := range slices.Sorted(maps.Keys(w.Headers)) {
		w.Headers[name] = change("headers."+strings.ToLower(name), w.Headers[name])
	}
}

// keepCredentials fills in those that a save leaves out from the stored webhook, which may be nil.
func (c *Catalog) keepCredentials(ctx context.Context, w, old *model.Webhook) error {
	stored, unreadable := credentials{}, error(nil)
	if old != nil {
		document, err := c.document(ctx, store.WebhookSecrets, old.Event(), nil)
		if err != nil {
			return err
		}
		sealed := new(credentials)
		if document != nil {
			sealed, unreadable = c.unsealCredentials(*document) // which matters only if one of them is to be kept
		}
		mapCredentials(new(*old), func(path, value string) string {
			if stored[path] = value; value == conceal.Stars {
				stored[path] = (*sealed)[path]
			}
			return value
		})
		if w.Headers == nil && w.Verifier == old.Verifier {
			w.Headers = old.Headers
		}
	}
	var missing fault.Violations
	mapCredentials(w, func(path, value string) string {
		if signature.IsKept(value) {
			value = stored[path]
		}
		missing.Need(value != "", path, "needs a value, and none is stored")
		return value
	})
	missing.Need(w.Verifier != model.VerifierHeaders || len(w.Headers) > 0, "headers", "HEADER_BASED needs at least one header that a delivery must have")
	switch {
	case missing == nil:
		return validate.Webhook(w).Err() // a kept key may not suit a new verifier
	case unreadable != nil:
		return fault.Conflict("give the webhook's credentials anew, since %w", unreadable)
	}
	return missing
}

// sealCredentials hides those that a webhook spells out, and returns their document. It has no Body if there are none.
func (c *Catalog) sealCredentials(w *model.Webhook) (store.Document, error) {
	document, literal := store.Document{Kind: store.WebhookSecrets, Name: w.Event()}, credentials{}
	mapCredentials(w, func(path, value string) string {
		if !signature.IsLiteral(value) {
			return value
		}
		literal[path] = value
		return conceal.Stars
	})
	if len(literal) == 0 {
		return document, nil
	}
	plain, err := wire.Encode(literal)
	if err == nil {
		document.Body, err = c.Vault.Seal(document.Name, string(plain))
	}
	return document, err
}

func (c *Catalog) unsealCredentials(document store.Document) (*credentials, error) {
	plain, err := c.Vault.Unseal(document.Name, document.Body)
	if err != nil {
		return new(credentials), err
	}
	sealed := new(credentials)
	return sealed, wire.DecodeStored([]byte(plain), sealed)
}

// errNoCredential is a webhook's key or header that is gone, or that names a secret which does not exist.
var errNoCredential = fault.Unavailable("the webhook cannot verify deliveries until its secret is set again")

// RevealWebhook returns a copy of one of the View's webhooks with its credentials spelled out.
func (v *View) RevealWebhook(ctx context.Context, hidden *model.Webhook) (*model.Webhook, error) {
	sealed, err := load(ctx, v, entryKey{kind: store.WebhookSecrets, name: hidden.Event()}, v.catalog.unsealCredentials)
	if err != nil {
		return nil, err
	}
	w := new(*hidden)
	mapCredentials(w, func(path, value string) string {
		var failure error
		scheme, name, named := signature.Reference(value)
		if named {
			value, _, failure = v.Secret(ctx, name)
		} else {
			value = model.Value(sealed)[path]
		}
		if failure == nil && value == "" {
			failure = errNoCredential
		}
		err = cmp.Or(err, failure)
		return scheme + value
	})
	return w, err
}

func missingSecrets(w *model.Webhook, secrets []string) (warnings []validate.Warning) {
	mapCredentials(new(*w), func(path, value string) string {
		if _, name, named := signature.Reference(value); named && !slices.Contains(secrets, name) {
			warnings = append(warnings, validate.Warning{Path: path, Message: fmt.Sprintf("no secret is named %s, so every delivery is refused", name)})
		}
		return value
	})
	return warnings
}
