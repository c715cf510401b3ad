package conductor

import (
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

func (s *runs) forEachRoutes() []route.Route {
	statuses := []model.TaskStatus{model.TaskInProgress, model.TaskCompleted, model.TaskFailed, model.TaskCanceled}
	return []route.Route{
		route.Writes("GET /api/workflow/{workflowId}/foreach/{taskRefName}", route.Viewer, "Get a FOR_EACH's counts, its errors and a page of its batches",
			func(r *route.Request, out route.Writer[model.ForEachProgress]) error {
				id, ref := r.RunID(), r.Text("taskRefName")
				reader, err := s.readerFor(r, func(heldID string) (*view.Reader, error) { return s.view.ForParts(r.Ctx, heldID, id, ref) })
				if err != nil {
					return err
				}
				return reader.ForEach(r.Ctx, out, id, ref, statusesIn(r), r.Int("start"), r.Int("size"))
			}, route.Start, route.Size, route.ListOf("status", statuses), forTask),
		route.Takes("PUT /api/workflow/{workflowId}/foreach/{taskRefName}", route.Operator, "Change how many batches run at once",
			func(r *route.Request, request *model.Concurrency) error {
				return s.engine.SetConcurrency(r.Ctx, r.RunID(), r.Text("taskRefName"), request.MaxConcurrency)
			}),
	}
}
