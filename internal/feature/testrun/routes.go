package testrun

import (
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// Routes returns the route of a test.
func (r *Runner) Routes() []route.Route {
	return []route.Route{
		route.TakesAndWrites("POST /api/workflow/test", route.Admin, "Run a workflow with mocked task results",
			func(in *route.Request, request *model.WorkflowTestRequest, out route.Writer[model.Workflow]) error {
				return out.SetRaw(r.Test(in.Ctx, request))
			}),
	}
}
