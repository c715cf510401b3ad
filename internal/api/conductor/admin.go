package conductor

import (
	"io"

	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

func (s *tasks) adminRoutes() []route.Route {
	return []route.Route{
		route.Writes("GET /api/admin/task/{taskType}", route.Viewer, "Page through a type's open tasks", s.listOpen,
			taskTypeName, route.Start, route.PageSize("count", 100, 0)),
		route.Returns("GET /api/admin/parked", route.Viewer, "List the deadlines and messages that keep failing", s.listParked, route.SpansServer),
		route.Returns("POST /api/admin/sweep/requeue/{workflowId}", route.Operator, "Evaluate a run now",
			func(r *route.Request) (string, error) { return "true." + r.RunID(), s.Engine.Decide(r.Ctx, r.RunID()) }),
		route.Returns("POST /api/admin/consistency/verifyAndRepair/{workflowId}", route.Operator, "Tell whether a run needed repair: always false", s.verifyAndRepair),
	}
}

func (s *tasks) listOpen(r *route.Request, out route.Writer[[]model.Task]) error {
	found, err := s.View.OpenTasks(r.Ctx, out, r.Text("taskType"), r.Int("start"), r.Int("count"))
	if err == nil && !found && r.RereadPlusAsSpace() {
		return s.listOpen(r, out)
	}
	return err
}

// verifyAndRepair never finds anything to repair: a run and its queued tasks change in one transaction.
func (s *tasks) verifyAndRepair(r *route.Request) (string, error) {
	return "false", s.View.WriteRunState(r.Ctx, view.Unmetered{Writer: io.Discard}, r.RunID(), false, false)
}

func (s *tasks) listParked(r *route.Request) ([]view.Parked, error) {
	if s.Parked != nil {
		return s.Parked(r.Ctx)
	}
	return s.View.Parked(r.Ctx)
}
