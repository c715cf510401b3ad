package rollout

import (
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// Routes implements feature.Feature.
func (s *Service) Routes() []route.Route {
	return []route.Route{
		route.TakesAndReturns("POST /api/rollouts", route.Admin, "Give a skill or a version to the runs of a workflow, in the background", route.OfBody(s.Create), route.Conditional),
		route.TakesAndReturns("POST /api/rollouts/review", route.Viewer, "List the errors and likely mistakes in a rollout", route.OfBody(s.Review)),
		route.Returns("POST /api/rollouts/{name}/apply", route.Admin, "Make a dry run real", route.OfPath(s.Apply), route.Conditional),
		route.Returns("GET /api/rollouts", route.Viewer, "List the rollouts", route.OfNothing(s.List)),
		route.Returns("GET /api/rollouts/{name}", route.Viewer, "Get a rollout's state and counts", route.OfPath(s.Get), route.ETag{Of: feature.ETagOf(s.table, (*rolloutRow).etag), Role: model.RoleViewer}),
		route.Takes("PUT /api/rollouts/{name}", route.Admin, "Raise a rollout's percent", func(r *route.Request, request *model.RolloutPercent) error {
			if request.Percent == nil {
				return fault.Invalid("percent: is required")
			}
			return s.Raise(r.Ctx, r.Text("name"), *request.Percent)
		}, route.Conditional),
		route.Does("PUT /api/rollouts/{name}/pause", route.Admin, "Pause a rollout", route.OnPath(s.Pause), route.Conditional),
		route.Does("PUT /api/rollouts/{name}/resume", route.Admin, "Resume a paused or halted rollout", route.OnPath(s.Resume), route.Conditional),
		route.Does("DELETE /api/rollouts/{name}", route.Admin, "Delete a rollout; the skills that it gave stay", route.OnPath(s.Delete), route.Conditional),
	}
}
