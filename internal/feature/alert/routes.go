package alert

import (
	"context"

	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// Routes implements feature.Feature.
func (s *Service) Routes() []route.Route {
	return []route.Route{
		route.Takes("POST /api/metadata/alerts", route.Admin, "Create or replace an alert rule", func(r *route.Request, rule *model.AlertRule) error {
			if err := route.Unmask(r, rule, rule.Name, s.Rule); err != nil {
				return err
			}
			return s.SaveRule(r.Ctx, rule)
		}, route.Conditional),
		route.Reviews[model.AlertRule]("POST /api/metadata/alerts/review", "an alert rule", s.host.Catalog.ReviewAlertRule),
		route.Returns("GET /api/metadata/alerts", route.Viewer, "List the alert rules", route.OfNothing(s.Rules)),
		route.Returns("GET /api/metadata/alerts/{name}", route.Viewer, "Get an alert rule", route.OfPath(s.Rule), route.ETag{Of: feature.ETagOf(s.table, (*ruleRow).etag), Role: model.RoleAdmin}),
		route.Does("DELETE /api/metadata/alerts/{name}", route.Admin, "Delete an alert rule", route.OnPath(s.DeleteRule), route.Conditional),
		route.Returns("GET /api/alerts", route.Viewer, "Page through recent alerts and their delivery, newest first",
			func(r *route.Request) (*model.SearchResult[model.AlertDelivery], error) {
				return s.Notifier.Alerts(r.Ctx, r.Text("rule"), r.Int("start"), r.Int("size"))
			}, route.Text("rule"), route.Start, route.Size),
	}
}

func (s *Service) sinks(ctx context.Context) ([]string, error) {
	rules, err := s.Rules(ctx)
	return validate.Sinks(rules, nil), err
}
