package approval

import (
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// Routes implements feature.Feature.
func (s *Service) Routes() []route.Route {
	return []route.Route{
		route.Writes("GET /api/approvals", route.Viewer, "Page through the open HUMAN tasks, oldest first", s.list,
			route.Flag("mine", false), route.Text("workflowName"), route.Start, route.Size),
		route.Takes("POST /api/approvals/{taskId}", route.Assignee, "Answer a HUMAN task", func(r *route.Request, answer *model.Answer) error {
			return s.Answer(r.Ctx, r.Text("taskId"), answer, CheckUnassigned(r))
		}),
	}
}

func (s *Service) list(r *route.Request, out route.Writer[model.SearchResult[model.Approval]]) error {
	filter := store.ApprovalFilter{Workflow: r.Text("workflowName"), Start: r.Int("start"), Size: r.Int("size")}
	if r.Flag("mine") && r.Key != nil {
		actor, takesUnassigned := r.Actor(), CheckUnassigned(r) == nil
		filter.Keep = func(assignees []string) bool { return assignees == nil && takesUnassigned || actor.IsAmong(assignees) }
	}
	return s.view.Approvals(r.Ctx, out, filter)
}

// CheckUnassigned leaves a task without assignees to those who could report on it as a worker does.
func CheckUnassigned(r *route.Request) error {
	if r.Key != nil && !r.Key.Role.Includes(model.RoleWorker) {
		return fault.Forbidden("answering a task without assignees needs the role worker, and %s has the role %s", r.Key.Name, r.Key.Role)
	}
	return r.Guard.CheckTaskType(model.TypeHuman)
}
