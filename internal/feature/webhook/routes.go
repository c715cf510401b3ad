package webhook

import (
	"context"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// Routes implements feature.Feature.
func (s *Service) Routes() []route.Route {
	const editing = route.EditsCatalog | route.Conditional
	catalog := s.host.Catalog
	tagged := route.ETag{Role: model.RoleAdmin, Of: func(ctx context.Context, id string) (string, error) { return catalog.ETag(ctx, store.Webhooks, id) }}
	return []route.Route{
		route.TakesAndReturns("POST /api/metadata/webhook", route.Admin, "Create a webhook", s.create, editing),
		route.TakesAndReturns("PUT /api/metadata/webhook/{id}", route.Admin, "Replace a webhook, keeping the secrets that are left out", s.replace, editing),
		route.Does("DELETE /api/metadata/webhook/{id}", route.Admin, "Delete a webhook", route.OnPath(catalog.DeleteWebhook), editing),
		route.Reviews[model.Webhook]("POST /api/metadata/webhook/review", "a webhook", catalog.ReviewWebhook),
		route.Returns("GET /api/metadata/webhook", route.Viewer, "List the webhooks", s.list),
		route.Returns("GET /api/metadata/webhook/{id}", route.Viewer, "Get a webhook", s.get, tagged),
		route.Returns("POST /api/webhook/{id}", route.Sender, "Deliver a body to a webhook; the reply is empty, or a challenge's answer", s.deliver),
		route.Does("GET /api/webhook/{id}", route.Sender, "Check that a webhook exists", s.ping),
	}
}

// shown returns a copy that has its address.
func (s *Service) shown(r *route.Request, w *model.Webhook) *model.Webhook {
	shown := *w
	shown.URL = route.Origin(s.options.PublicURL, r.HTTP()) + route.NamespacePath(r.Namespace) + "/api/webhook/" + w.ID
	return &shown
}

func (s *Service) create(r *route.Request, w *model.Webhook) (*model.Webhook, error) {
	saved, err := s.host.Catalog.CreateWebhook(r.Ctx, *w)
	if err != nil {
		return nil, err
	}
	return s.shown(r, saved), nil
}

func (s *Service) replace(r *route.Request, w *model.Webhook) (*model.Webhook, error) {
	saved, err := s.host.Catalog.ReplaceWebhook(r.Ctx, r.Text("id"), *w)
	if err != nil {
		return nil, err
	}
	return s.shown(r, saved), nil
}

func (s *Service) list(r *route.Request) ([]*model.Webhook, error) {
	webhooks, err := s.host.Catalog.Webhooks(r.Ctx)
	if err != nil {
		return nil, err
	}
	return slice.Map(webhooks.All, func(w *model.Webhook) *model.Webhook { return s.shown(r, w) }), nil
}

func (s *Service) get(r *route.Request) (*model.Webhook, error) {
	webhooks, err := s.host.Catalog.Webhooks(r.Ctx)
	if err != nil {
		return nil, err
	}
	w, err := webhooks.Get(r.Text("id"))
	if err != nil {
		return nil, err
	}
	return s.shown(r, w), nil
}

func (s *Service) deliver(r *route.Request) (string, error) {
	return s.Deliver(r.Ctx, r.Text("id"), Delivery{Header: r.HTTP().Header, Query: r.HTTP().URL.RawQuery, Body: r.Body})
}

func (s *Service) ping(r *route.Request) error {
	webhooks, err := s.host.Catalog.Webhooks(r.Ctx)
	if err == nil && webhooks.ByID[r.Text("id")] == nil {
		return route.ErrNoAddress
	}
	return err
}
