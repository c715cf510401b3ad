package catalog

import (
	"cmp"
	"context"
	"crypto/rand"
	"maps"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// Webhooks is every webhook, with its credentials hidden.
type Webhooks struct {
	// All is by name.
	All           []*model.Webhook
	ByID, ByEvent map[string]*model.Webhook
}

// Webhooks returns every webhook.
func (v *View) Webhooks(ctx context.Context) (*Webhooks, error) {
	return loadAll(ctx, v, store.Webhooks, indexWebhooks)
}

func indexWebhooks(documents []store.Document) (*Webhooks, error) {
	webhooks := &Webhooks{ByID: map[string]*model.Webhook{}, ByEvent: map[string]*model.Webhook{}}
	for _, document := range documents {
		w, err := decode[model.Webhook](document)
		if err != nil {
			return nil, err
		}
		webhooks.All, webhooks.ByID[w.ID], webhooks.ByEvent[w.Event()] = append(webhooks.All, w), w, w
	}
	slices.SortFunc(webhooks.All, func(a, b *model.Webhook) int { return cmp.Compare(a.Name, b.Name) })
	return webhooks, nil
}

// Webhooks returns every webhook as of now.
func (c *Catalog) Webhooks(ctx context.Context) (*Webhooks, error) {
	view, err := c.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	return view.Webhooks(ctx)
}

// Get returns the webhook with an id. A missing one is a fault.ErrNotFound.
func (all *Webhooks) Get(id string) (*model.Webhook, error) {
	if w := all.ByID[id]; w != nil {
		return w, nil
	}
	return nil, fault.NotFound("no such webhook: %.100s", id)
}

// CreateWebhook stores a new webhook, and returns it as reads do. A name or an id that is taken is a fault.ErrConflict.
func (c *Catalog) CreateWebhook(ctx context.Context, w model.Webhook) (*model.Webhook, error) {
	w.ID = cmp.Or(w.ID, strings.ToLower(rand.Text()))
	return c.saveWebhook(ctx, w, func(all *Webhooks) (*model.Webhook, error) {
		if other := cmp.Or(all.ByEvent[w.Event()], all.ByID[w.ID]); other != nil {
			return nil, fault.Conflict("the webhook %q exists already, with the id %s", other.Name, other.ID)
		}
		return nil, nil
	})
}

// ReplaceWebhook is CreateWebhook for one that exists. It keeps the credentials that are left out or hidden.
func (c *Catalog) ReplaceWebhook(ctx context.Context, id string, w model.Webhook) (*model.Webhook, error) {
	w.ID = cmp.Or(w.ID, id)
	return c.saveWebhook(ctx, w, func(all *Webhooks) (*model.Webhook, error) {
		old, err := all.Get(id)
		if err != nil {
			return nil, err
		}
		var violations fault.Violations
		violations.Need(w.ID == id, "id", "cannot change, since it is in the webhook's address: leave it out, or delete the webhook first")
		violations.Need(w.Name == old.Name, "name", "cannot change, since handlers and the log know the webhook by it")
		return old, violations.Err()
	})
}

func (c *Catalog) saveWebhook(ctx context.Context, given model.Webhook, find func(*Webhooks) (*model.Webhook, error)) (*model.Webhook, error) {
	if err := validate.Webhook(&given).Err(); err != nil {
		return nil, err
	}
	var w model.Webhook
	return &w, c.write(ctx, func() (put, drop []store.Document, _ error) {
		if err := c.checkETag(ctx, store.Webhooks, given.ID); err != nil {
			return nil, nil, err
		}
		all, err := c.storedWebhooks(ctx)
		if err != nil {
			return nil, nil, err
		}
		old, err := find(all)
		if err != nil {
			return nil, nil, err
		}
		w = given
		w.URL, w.Headers = "", maps.Clone(given.Headers)
		if err := c.keepCredentials(ctx, &w, old); err != nil {
			return nil, nil, err
		}
		sealed, err := c.sealCredentials(&w)
		if err != nil {
			return nil, nil, err
		}
		body, err := wire.Encode(w)
		if put = []store.Document{{Kind: store.Webhooks, Name: w.ID, Body: body}}; sealed.Body == nil {
			return put, []store.Document{sealed}, err
		}
		return append(put, sealed), nil, err
	})
}

// storedWebhooks is for an edit, which must not go by a View.
func (c *Catalog) storedWebhooks(ctx context.Context) (*Webhooks, error) {
	documents, err := c.all(ctx, store.Webhooks)
	if err != nil {
		return nil, err
	}
	return indexWebhooks(documents)
}

// DeleteWebhook removes a webhook and its credentials.
func (c *Catalog) DeleteWebhook(ctx context.Context, id string) error {
	return c.write(ctx, func() (_, drop []store.Document, _ error) {
		if err := c.checkETag(ctx, store.Webhooks, id); err != nil {
			return nil, nil, err
		}
		all, err := c.storedWebhooks(ctx)
		if err != nil {
			return nil, nil, err
		}
		w, err := all.Get(id)
		if err != nil {
			return nil, nil, err
		}
		return nil, []store.Document{{Kind: store.Webhooks, Name: id}, {Kind: store.WebhookSecrets, Name: w.Event()}}, nil
	})
}

// ReviewWebhook is ReviewWorkflow for a webhook.
func (c *Catalog) ReviewWebhook(ctx context.Context, written []byte) (model.Review, error) {
	secrets, err := c.Secrets.Names(ctx)
	if err != nil {
		return model.Review{}, err
	}
	return reviewAmongWorkflows(ctx, c, written, func(w *model.Webhook, options validate.Options) (fault.Violations, []validate.Warning) {
		return validate.Webhook(w), slices.Concat(validate.IgnoredFields[model.Webhook](written), validate.WebhookWarnings(w, options), missingSecrets(w, secrets))
	})
}
