package agent

import (
	"context"
	"fmt"
	"strconv"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/feature/approval"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// Routes implements feature.Feature.
func (s *Service) Routes() []route.Route {
	version := route.Int("version", 0)
	versionIn := func(r *route.Request) *int { return route.IfGiven(r, "version", r.Int) }
	execution := func(withTasks bool) func(*route.Request) (*model.AgentExecution, error) {
		return func(r *route.Request) (*model.AgentExecution, error) { return s.execution(r.Ctx, r.RunID(), withTasks) }
	}
	return []route.Route{
		route.TakesAndReturns("POST /api/agent/compile", route.Viewer, "Compile an agent's config, and store nothing", route.OfBody(s.compileOnly)),
		route.TakesAndReturns("POST /api/agent/deploy", route.Admin, "Compile an agent's config, and register it", route.OfBody(s.compileAndDeploy), route.EditsCatalog),
		route.TakesAndReturns("POST /api/agent/start", route.Application, "Start a deployed agent, or deploy a config and start that", s.start),
		route.Returns("GET /api/agent/list", route.Viewer, "List the deployed agents", route.OfNothing(s.list)),
		route.Returns("GET /api/agent/{name}", route.Viewer, "Get an agent's config",
			func(r *route.Request) (model.Object, error) { return s.config(r.Ctx, r.Text("name"), versionIn(r)) }, version),
		route.Does("DELETE /api/agent/{name}", route.Admin, "Delete a version of an agent, by default the latest",
			func(r *route.Request) error { return s.delete(r.Ctx, r.Text("name"), versionIn(r)) }, version, route.EditsCatalog),

		route.Returns("GET /api/agent/{workflowId}/status", route.Viewer, "Say how an agent's run stands, and what it waits for", route.OfPath(s.Status)),
		route.Writes("GET /api/agent/stream/{workflowId}", route.Viewer, "Follow an agent's run, as server-sent events", s.streamEvents),
		route.Takes("POST /api/agent/{workflowId}/respond", route.Assignee, "Answer the question or the approval that an agent waits at",
			func(r *route.Request, body *model.Object) error {
				return s.Respond(r.Ctx, r.RunID(), Response{Body: *body, TaskID: r.Text("taskId"), Unassigned: approval.CheckUnassigned(r)})
			}, route.Text("taskId")),
		route.Does("POST /api/agent/{workflowId}/stop", route.Operator, "End an agent's loop after this turn", route.OnPath(s.Stop)),
		route.Takes("POST /api/agent/{workflowId}/signal", route.Application, "Show an agent's model a message in its next turn",
			func(r *route.Request, signal *model.AgentSignal) error {
				return s.Signal(r.Ctx, r.RunID(), signal.Message)
			}),
		route.Does("PUT /api/agent/{workflowId}/pause", route.Operator, "Pause an agent's run", route.OnPath(s.runs.Pause)),
		route.Does("PUT /api/agent/{workflowId}/resume", route.Operator, "Resume an agent's run", route.OnPath(s.runs.Resume)),
		route.Does("DELETE /api/agent/{workflowId}/cancel", route.Operator, "Terminate an agent's run",
			func(r *route.Request) error { return s.runs.Terminate(r.Ctx, r.RunID(), r.Text("reason"), false) }, route.Text("reason")),

		route.Returns("GET /api/agent/execution/{workflowId}", route.Viewer, "Get an agent's run, with its tasks and tokens", execution(true)),
		route.Returns("GET /api/agent/executions/{workflowId}", route.Viewer, "Get an agent's run, with its current task", execution(false)),
		route.Returns("GET /api/agent/executions", route.Viewer, "Search the runs of agents", s.searchRuns,
			route.Start, route.PageSize("size", 20, 0), route.TextOr("sort", "startTime:DESC"), route.FreeText, route.Text("status"), route.Text("agentName")),
		route.Returns("POST /api/agent/executions/prune", route.Operator, "Remove the runs of agents that ended some days ago",
			func(r *route.Request) (model.AgentsPruned, error) { return s.prune(r.Ctx, r.Int("olderThanDays")) }, route.Count("olderThanDays", 30)),
	}
}

func (s *Service) compileOnly(ctx context.Context, request *model.AgentRequest) (*model.CompiledAgent, error) {
	compiled, err := s.Compile(ctx, request)
	if err != nil {
		return nil, err
	}
	return &model.CompiledAgent{WorkflowDef: compiled.Def, RequiredWorkers: compiled.WorkerNames()}, nil
}

func (s *Service) compileAndDeploy(ctx context.Context, request *model.AgentRequest) (*model.AgentReceipt, error) {
	compiled, err := s.Compile(ctx, request)
	if err != nil {
		return nil, err
	}
	return &model.AgentReceipt{AgentName: compiled.Def.Name, RequiredWorkers: compiled.WorkerNames()}, s.Deploy(ctx, compiled)
}

func (s *Service) start(r *route.Request, request *model.AgentRequest) (*model.AgentReceipt, error) {
	if !request.AgentConfig.Empty() {
		if err := r.Guard.RequireAdmin("a request that brings an agent's config"); err != nil {
			return nil, err
		}
	}
	return s.Start(r.Ctx, request, r.KeyName())
}

func (s *Service) searchRuns(r *route.Request) (*model.SearchResult[model.AgentRunSummary], error) {
	search := view.Search{FreeText: r.Text("freeText"), Sort: r.Text("sort"), Start: r.Int("start"), Size: r.Int("size")}
	return s.search(r.Ctx, search, r.Text("agentName"), r.Text("status"))
}

func (s *Service) streamEvents(r *route.Request, out route.Writer[string]) error {
	var after int64
	if last := r.HTTP().Header.Get("Last-Event-ID"); last != "" {
		var err error
		if after, err = strconv.ParseInt(last, 10, 64); err != nil {
			return fault.Invalid("Last-Event-ID: must be the id of an event, and is %.80q", last)
		}
	}
	r.NoStore()
	r.Out.Header().Set("X-Accel-Buffering", "no") // for nginx
	return s.Follow(r.Ctx, r.RunID(), after, serverSent{out})
}

// serverSent writes events in the format text/event-stream.
type serverSent struct{ out route.Output }

func (s serverSent) Event(event *model.AgentEvent) error {
	var lines []byte
	if event.ID != 0 {
		lines = fmt.Appendf(nil, "id: %d\n", event.ID)
	}
	return s.out.SendEvents(fmt.Appendf(lines, "event: %s\ndata: %s\n\n", event.Type, entries.Encode(event)))
}

func (s serverSent) Quiet() error { return s.out.SendEvents([]byte(": waiting\n\n")) }
