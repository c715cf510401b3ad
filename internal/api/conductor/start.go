package conductor

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

const (
	defaultWaitSeconds = 10
	startsAtOnce       = 256
)

// awaited is the reply of a call that waits for a run.
type awaited = route.Writer[route.Either[model.WorkflowRun, model.TaskRun]]

var (
	returnStrategy = route.Enum("returnStrategy", model.ReturnTargetWorkflow, model.ReturnTargetWorkflow.Values())
	waiting        = route.Options{route.Text("requestId"), route.List("waitUntilTaskRef"), route.Count("waitForSeconds", defaultWaitSeconds), returnStrategy}
)

func (s *runs) startRoutes() []route.Route {
	version := route.Int("version", 0)
	return []route.Route{
		route.TakesAndReturns("POST /api/workflow", route.Application, "Start a run and return its id", s.startWithPayload),
		route.TakesAndReturns("POST /api/workflow/{name}", route.Application, "Start a run with the body as its input, and return its id", s.startByName,
			version, route.Text("correlationId"), route.Text("partition"), route.Text("fairnessKey"), route.Int("priority", 0)),
		route.TakesAndWrites("POST /api/workflow/execute/{name}/{version}", route.Application, "Start a run and wait for it; version 0 is the highest",
			s.execute, version, waiting),
		route.TakesAndReturns("POST /api/workflow/bulk/start", route.Application, "Start runs, and return the id or the error of each", s.startAll, route.InParts),
	}
}

func (s *runs) start(r *route.Request, request *model.StartWorkflowRequest) (string, error) {
	if err := refuseMasks(r, request); err != nil {
		return "", err
	}
	return s.engine.Start(r.Ctx, request)
}

// refuseMasks refuses a masked credential, since nothing is stored for a start. Its input is data, and may hold anything.
func refuseMasks(r *route.Request, request *model.StartWorkflowRequest) error {
	if request.Callbacks == nil && request.WorkflowDef == nil {
		return nil
	}
	destinations := model.StartWorkflowRequest{Callbacks: request.Callbacks, WorkflowDef: request.WorkflowDef}
	return route.Unmask(r, &destinations, "", func(context.Context, string) (*model.StartWorkflowRequest, error) { return nil, nil })
}

// startAll makes its starts side by side, so that they share transactions. It starts nothing once the client has gone.
func (s *runs) startAll(r *route.Request, body *route.Split[[]model.BulkStart, []model.Raw]) ([]model.Started, error) {
	parts := body.Parts
	if len(parts) == 0 || len(parts) > maxParts {
		return nil, fault.Invalid("a bulk call takes 1 to %d starts, but got %d", maxParts, len(parts))
	}
	if err := wire.CheckParts[model.BulkStart](parts); err != nil {
		return nil, err
	}
	starts, errs, started := make([]model.BulkStart, len(parts)), make([]error, len(parts)), make([]model.Started, len(parts))
	for i, part := range parts {
		errs[i] = decodePart(r, part, &starts[i])
		if errs[i] == nil {
			errs[i] = refuseMasks(r, &starts[i].Request)
		}
	}
	_ = s.engine.EachOf(len(parts), startsAtOnce, func(i int) error { // the outcomes are in errs
		if errs[i] = cmp.Or(errs[i], r.Ctx.Err()); errs[i] == nil {
			errs[i] = route.Contain(func() (err error) {
				started[i].WorkflowID, err = s.engine.Start(route.InTrace(r.Ctx, starts[i].Traceparent, starts[i].Tracestate), &starts[i].Request)
				return err
			})
		}
		return nil
	})
	for i, err := range errs {
		started[i].Error = r.Describe(err)
	}
	return started, nil
}

func (s *runs) startByName(r *route.Request, input *model.Object) (string, error) {
	return s.engine.Start(r.Ctx, &model.StartWorkflowRequest{
		Name: r.Text("name"), Version: route.IfGiven(r, "version", r.Int), CorrelationID: route.IfGiven(r, "correlationId", r.Text),
		Partition: r.Text("partition"), FairnessKey: r.Text("fairnessKey"), Priority: r.Int("priority"), Input: *input, CreatedBy: r.KeyName(),
	})
}

func (s *runs) execute(r *route.Request, request *model.StartWorkflowRequest, out awaited) error {
	request.Name, request.Version = r.Text("name"), nil
	if version := r.Int("version"); version != 0 {
		request.Version = &version
	}
	id, err := s.startWithPayload(r, request)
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
