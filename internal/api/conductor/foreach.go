package conductor

import (
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

func (s *runs) forEachRoutes() []route.Route {
	statuses := []model.TaskStatus{model.TaskInProgress, model.TaskCompleted, model.TaskFailed, model.TaskCanceled}
	return []route.Route{
		route.Writes("GET /api/workflow/{workflowId}/foreach/{taskRefName}", route.Viewer, "Get a FOR_EACH's counts, its errors and a page of its batches",
			func(r *route.Request, out route.Writer[model.ForEachProgress]) error {
				return s.view.ForEach(r.Ctx, out, r.RunID(), r.Text("taskRefName"), statusesIn(r), r.Int("start"), r.Int("size"))
			}, route.Start, route.Size, route.ListOf("status", statuses)),
		route.Takes("PUT /api/workflow/{workflowId}/foreach/{taskRefName}", route.Operator, "Change how many batches run at once",
			func(r *route.Request, request *model.Concurrency) error {
				return s.engine.SetConcurrency(r.Ctx, r.RunID(), r.Text("taskRefName"), request.MaxConcurrency)
			}),
	}
}
