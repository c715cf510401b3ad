package conductor

import (
	"io"
	"math"
	"strconv"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

func (s *runs) readRoutes() []route.Route {
	return []route.Route{
		route.Writes("GET /api/workflow/{workflowId}", route.Viewer, "Get a run", s.get, route.Flag("includeTasks", true)),
		route.Writes("GET /api/workflow/{workflowId}/status", route.Viewer, "Get a run's status", s.getState,
			route.Flag("includeOutput", false), route.Flag("includeVariables", false)),
		route.Writes("GET /api/workflow/{workflowId}/tasks", route.Viewer, "Page through a run's tasks", s.listTasks,
			route.Start, route.PageSize("count", 15, 0), route.ListOf("status", model.TaskCompleted.Values())),
		route.Returns("GET /api/workflow/{workflowId}/outline", route.Viewer, "Get a run in brief: counts for each reference name, and no payloads",
			route.OfPath(s.view.Outline)),
		route.Returns("GET /api/workflow/{workflowId}/attempts", route.Viewer, "Page through a run's tasks in brief", s.listAttempts,
			route.Text("ref"), route.Count("fork", 0), route.List("passes"), route.Flag("failed", false), route.Count("after", 0), route.PageSize("size", 100, 1)),
		route.Returns("GET /api/workflow/running/{name}", route.Viewer, "List the ids of open runs or, given both times, of one version's runs started then",
			s.listRunning, route.Int("version", 1), route.Time("startTime", math.MaxInt64), route.Time("endTime", math.MaxInt64)),
		route.Writes("GET /api/tasks/{taskId}", route.Viewer, "Get a task",
			func(r *route.Request, out route.Writer[model.Task]) error {
				id := r.Text("taskId")
				reader, err := s.readerFor(r, func(heldID string) (*view.Reader, error) { return s.view.ForResult(r.Ctx, heldID, id) })
				if err != nil {
					return err
				}
				return reader.WriteTask(r.Ctx, out, id)
			}, forTask),
		route.Writes("GET /api/tasks/{taskId}/log", route.Viewer, "Get a task's log",
			func(r *route.Request, out route.Writer[[]model.TaskExecLog]) error {
				return s.view.Logs(r.Ctx, out, r.Text("taskId"))
			}, route.OptionalReply),
	}
}

func (s *runs) get(r *route.Request, out route.Writer[model.Workflow]) error {
	return s.view.WriteWorkflow(r.Ctx, out, r.RunID(), r.Flag("includeTasks"))
}

func (s *runs) getState(r *route.Request, out route.Writer[model.RunState]) error {
	return s.view.WriteRunState(r.Ctx, out, r.RunID(), r.Flag("includeOutput"), r.Flag("includeVariables"))
}

func (s *runs) listTasks(r *route.Request, out route.Writer[model.SearchResult[model.Task]]) error {
	return s.view.TasksOf(r.Ctx, out, r.RunID(), statusesIn(r), r.Int("start"), r.Int("count"))
}

func statusesIn(r *route.Request) []model.TaskStatus {
	return slice.Map(r.List("status"), func(status string) model.TaskStatus { return model.TaskStatus(status) })
}

func (s *runs) listAttempts(r *route.Request) ([]model.Attempt, error) {
	filter := view.AttemptFilter{Ref: r.Text("ref"), Fork: r.Int("fork"), Failed: r.Flag("failed"), After: r.Int("after"), Size: r.Int("size")}
	for _, pass := range r.List("passes") {
		number, err := strconv.ParseInt(pass, 10, 32)
		if err != nil || number < 1 {
			return nil, fault.Invalid("passes: %.20q is not the number of a pass, which counts from 1", pass)
		}
		filter.Passes = append(filter.Passes, int(number))
	}
	return s.view.Attempts(r.Ctx, r.RunID(), filter)
}

func (s *runs) listRunning(r *route.Request) ([]string, error) {
	ids, err := s.view.Running(r.Ctx, r.Text("name"), r.Int("version"), r.Time("startTime"), r.Time("endTime"))
	if err == nil && len(ids) == 0 && r.RereadPlusAsSpace() {
		return s.listRunning(r)
	}
	return ids, err
}

// addRun adds a run to a list. It returns why it was left out, or else the error that ends the reply.
func (s *runs) addRun(r *route.Request, list *view.List, id string) (leftOut, err error) {
	begun, err := list.AddWritten(func() error { return s.view.WriteWorkflow(r.Ctx, list, id, r.Flag("includeTasks")) })
	if begun {
		return nil, err
	}
	return err, r.Ctx.Err()
}

func writeText(out io.Writer, text string) error {
	_, err := io.WriteString(out, text)
	return err
}
