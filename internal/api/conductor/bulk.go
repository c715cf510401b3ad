package conductor

import (
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

func (s *runs) bulkRoutes() []route.Route {
	return []route.Route{
		route.TakesAndWrites("PUT /api/workflow/bulk/pause", route.Operator, "Pause runs", route.ForEachID(s.pause)),
		route.TakesAndWrites("PUT /api/workflow/bulk/resume", route.Operator, "Resume runs", route.ForEachID(s.resume)),
		route.TakesAndWrites("POST /api/workflow/bulk/restart", route.Operator, "Restart runs", route.ForEachID(s.restart), restarting),
		route.TakesAndWrites("POST /api/workflow/bulk/retry", route.Operator, "Retry runs", route.ForAllIDs(s.retryAll), retrying),
		route.TakesAndWrites("POST /api/workflow/bulk/terminate", route.Operator, "Terminate runs", route.ForEachID(s.terminate), terminating),
		route.TakesAndWrites("POST /api/workflow/bulk/cancel", route.Operator, "Cancel runs", route.ForEachID(s.cancel), cancelling),
		route.TakesAndWrites("DELETE /api/workflow/bulk/remove", route.Operator, "Remove runs", route.ForEachID(s.remove), removing),
		route.TakesAndWrites("DELETE /api/workflow/bulk/terminate-remove", route.Operator, "Terminate and remove runs", route.ForEachID(s.terminateAndRemove), discarding),
		route.TakesAndWrites("POST /api/workflow/bulk/search", route.Viewer, "Get runs by id", s.getAll, route.Flag("includeTasks", true)),
	}
}

// retryAll hands over all ids at once, since a parent's retry bears on its children's.
func (s *runs) retryAll(r *route.Request, ids []string) []error {
	return s.engine.RetryAll(r.Ctx, ids, r.Flag("resumeSubworkflowTasks"))
}

type bulkWorkflows struct {
	BulkSuccessfulResults []model.Workflow  `json:"bulkSuccessfulResults"`
	BulkErrorResults      map[string]string `json:"bulkErrorResults"`
}

// getAll sends one run after another, so that it holds only one.
func (s *runs) getAll(r *route.Request, ids *[]string, _ route.Writer[bulkWorkflows]) error {
	return route.WriteBulk(r, *ids, func(ids []string, successes *view.List) (leftOut []error, err error) {
		leftOut = make([]error, len(ids))
		for i := 0; i < len(ids) && err == nil; i++ {
			leftOut[i], err = s.addRun(r, successes, ids[i])
		}
		return leftOut, err
	})
}
