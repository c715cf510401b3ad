package conductor

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

const defaultWaitSeconds = 10

// awaited is the reply of a call that waits for a run.
type awaited = route.Writer[route.Either[model.WorkflowRun, model.TaskRun]]

var (
	returnStrategy = route.Enum("returnStrategy", model.ReturnTargetWorkflow, model.ReturnTargetWorkflow.Values())
	waiting        = route.Options{route.Text("requestId"), route.List("waitUntilTaskRef"), route.Count("waitForSeconds", defaultWaitSeconds), returnStrategy}
)

func (s *runs) startRoutes() []route.Route {
	version := route.Int("version", 0)
	return []route.Route{
		route.TakesAndReturns("POST /api/workflow", route.Application, "Start a run and return its id", s.start),
		route.TakesAndReturns("POST /api/workflow/{name}", route.Application, "Start a run with the body as its input, and return its id", s.startByName,
			version, route.Text("correlationId"), route.Int("priority", 0)),
		route.TakesAndWrites("POST /api/workflow/execute/{name}/{version}", route.Application, "Start a run and wait for it; version 0 is the highest",
			s.execute, version, waiting),
	}
}

func (s *runs) start(r *route.Request, request *model.StartWorkflowRequest) (string, error) {
	if r.HasMask() {
		// Nothing is stored for a start, so a masked credential is refused. Its input is data, and may hold anything.
		destinations := model.StartWorkflowRequest{Callbacks: request.Callbacks, WorkflowDef: request.WorkflowDef}
		none := func(context.Context, string) (*model.StartWorkflowRequest, error) { return nil, nil }
		if err := route.Unmask(r, &destinations, "", none); err != nil {
			return "", err
		}
	}
	return s.engine.Start(r.Ctx, request)
}

func (s *runs) startByName(r *route.Request, input *model.Object) (string, error) {
	return s.engine.Start(r.Ctx, &model.StartWorkflowRequest{
		Name: r.Text("name"), Version: route.IfGiven(r, "version", r.Int), CorrelationID: route.IfGiven(r, "correlationId", r.Text),
		Priority: r.Int("priority"), Input: *input, CreatedBy: r.KeyName(),
	})
}

func (s *runs) execute(r *route.Request, request *model.StartWorkflowRequest, out awaited) error {
	request.Name, request.Version = r.Text("name"), nil
	if version := r.Int("version"); version != 0 {
		request.Version = &version
	}
	id, err := s.start(r, request)
	if err != nil {
		return err
	}
	return route.FailedAfter(s.await(r, out, id), "run %s has started", id)
}

// await answers a route that has the parameters of waiting.
func (s *runs) await(r *route.Request, out awaited, id string) error {
	wait := view.Wait{
		RequestID: r.Text("requestId"),
		UntilRefs: r.List("waitUntilTaskRef"),
		Timeout:   time.Duration(cmp.Or(r.Int("waitForSeconds"), defaultWaitSeconds)) * time.Second,
		Strategy:  model.ReturnStrategy(r.Text("returnStrategy")),
	}
	if wait.RequestID == "" {
		wait.RequestID = uuid.NewString()
	}
	return s.view.Await(r.Ctx, out, id, wait)
}
