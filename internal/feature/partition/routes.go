package partition

import (
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// Routes implements feature.Feature.
func (s *Service) Routes() []route.Route {
	list := func(r *route.Request) (model.SearchResult[model.PartitionRun], error) {
		return s.List(r.Ctx, model.PartitionQuery{
			WorkflowName: r.Text("workflowName"), From: r.Text("from"), To: r.Text("to"), Start: r.Int("start"), Size: r.Int("size"),
		})
	}
	redo := func(r *route.Request, request *model.RedoRequest) ([]model.RedoneRun, error) {
		return s.Redo(r.Ctx, request, r.KeyName())
	}
	return []route.Route{
		route.Returns("GET /api/partitions", route.Viewer, "List the current run of each workflow and partition", list,
			route.Text("workflowName"), route.Text("from"), route.Text("to"), route.Start, route.Number("size", 100, 0, model.MaxPartitionPage)),
		route.Returns("GET /api/partitions/graph", route.Viewer, "List which workflows each workflow awaits", route.OfNothing(s.Graph)),
		route.TakesAndReturns("POST /api/partitions/redo", route.Operator, "Run a partition again, and what is downstream of it", redo),
	}
}
