package schedule

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/lang/calendar"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// endpoints has the handlers of the routes.
type endpoints struct{ s *Scheduler }

// Routes implements feature.Feature.
func (s *Scheduler) Routes() []route.Route {
	var (
		e      = endpoints{s}
		paging = route.Options{route.Start, route.Size, route.Text("sort"), route.FreeText}
		tagged = route.ETag{Of: feature.ETagOf(s.table, (*scheduleRow).etag), Role: model.RoleViewer}
	)
	routes := []route.Route{
		route.TakesAndReturns("POST /api/scheduler/schedules", route.Operator, "Create or replace a schedule", e.save, route.Whole, route.Conditional),
		route.Reviews[model.Schedule]("POST /api/scheduler/review", "a schedule", s.host.Catalog.ReviewSchedule),
		route.Returns("GET /api/scheduler/schedules", route.Viewer, "List the schedules", e.list, route.Text("workflowName")),
		route.Returns("GET /api/scheduler/schedules/search", route.Viewer, "Search schedules", e.search,
			route.Text("workflowName"), route.Text("scheduleName"), route.Flag("paused", false), paging),
		route.Returns("GET /api/scheduler/schedules/{name}", route.Viewer, "Get a schedule", route.OfPath(s.Get), tagged),
		route.Returns("GET /api/scheduler/schedules/{name}/definition", route.Viewer, "Get a schedule, also one named search", route.OfPath(s.Get), tagged),
		route.Does("DELETE /api/scheduler/schedules/{name}", route.Operator, "Delete a schedule", e.delete, route.Conditional),
		route.Returns("POST /api/scheduler/schedules/{name}/trigger", route.Operator, "Fire a schedule now", e.trigger,
			route.Text("idempotencyKey"), route.Time("scheduledTime", calendar.MaxTime)),
		route.TakesAndReturns("POST /api/scheduler/schedules/{name}/backfill", route.Operator, "Fire the past slots that have not run", e.backfill),
		route.TakesAndWrites("PUT /api/scheduler/bulk/pause", route.Operator, "Pause schedules",
			route.ForEachID(func(r *route.Request, name string) error { return s.Pause(r.Ctx, name, "") })),
		route.TakesAndWrites("PUT /api/scheduler/bulk/resume", route.Operator, "Resume schedules",
			route.ForEachID(func(r *route.Request, name string) error { return s.Resume(r.Ctx, name) })),
		route.Returns("GET /api/scheduler/nextFewSchedules", route.Viewer, "List up to five coming slots of a cron expression", e.preview,
			route.Required(route.Text("cronExpression")), route.TextOr("zoneId", "UTC"),
			route.Time("scheduleStartTime", calendar.MaxTime), route.Time("scheduleEndTime", calendar.MaxTime), route.Count("limit", 5)),
		route.Returns("GET /api/scheduler/search/executions", route.Viewer, "Search what became of slots", e.searchExecutions, route.Text("query"), paging),
		route.Returns("GET /api/scheduler/admin/status", route.Viewer, "Tell whether every cron is stopped", route.OfNothing(s.Status)),
		route.Returns("GET /api/scheduler/admin/requeue", route.Operator, "Set every schedule's timer again", e.rearm),
	}
	// The SDKs differ in the methods that they pause and resume with.
	for _, method := range []string{"PUT", "GET"} {
		routes = append(routes,
			route.Does(method+" /api/scheduler/schedules/{name}/pause", route.Operator, "Pause a schedule", e.pause, route.Text("reason")),
			route.Does(method+" /api/scheduler/schedules/{name}/resume", route.Operator, "Resume a paused schedule", route.OnPath(s.Resume)))
	}
	for _, method := range []string{"POST", "GET"} {
		routes = append(routes,
			route.Returns(method+" /api/scheduler/admin/pause", route.Operator, "Stop every schedule's cron", e.pauseAll(true)),
			route.Returns(method+" /api/scheduler/admin/resume", route.Operator, "Let the crons go on", e.pauseAll(false)))
	}
	return routes
}

func (e endpoints) save(r *route.Request, schedule *model.Schedule) (*model.Schedule, error) {
	if err := route.Unmask(r, schedule, schedule.Name, e.s.Get); err != nil {
		return nil, err
	}
	if err := r.KeepExtensions(); err != nil {
		return nil, err
	}
	return e.s.save(r.Ctx, schedule, r.Guard.CheckStart)
}

func (e endpoints) list(r *route.Request) ([]*model.Schedule, error) {
	return e.s.Find(r.Ctx, Filter{Workflow: r.Text("workflowName")})
}

func (e endpoints) search(r *route.Request) (model.SearchResult[*model.Schedule], error) {
	found, err := e.s.Find(r.Ctx, Filter{
		Workflow: r.Text("workflowName"), NamePart: r.Text("scheduleName"), FreeText: r.Text("freeText"),
		Paused: route.IfGiven(r, "paused", r.Flag), Sort: r.Text("sort"),
	})
	page := found[min(r.Int("start"), len(found)):]
	return model.SearchResult[*model.Schedule]{TotalHits: int64(len(found)), Results: page[:min(r.Int("size"), len(page))]}, err
}

func (e endpoints) delete(r *route.Request) error {
	// Deleting an unknown name succeeds, so nothing else would try a + as a space.
	if _, err := e.s.Get(r.Ctx, r.Text("name")); errors.Is(err, fault.ErrNotFound) {
		r.RereadPlusAsSpace()
	}
	return e.s.Delete(r.Ctx, r.Text("name"))
}

func (e endpoints) pause(r *route.Request) error {
	return e.s.Pause(r.Ctx, r.Text("name"), r.Text("reason"))
}

func (e endpoints) trigger(r *route.Request) (*model.ScheduleExecution, error) {
	return e.s.Trigger(r.Ctx, r.Text("name"), r.Text("idempotencyKey"), r.Time("scheduledTime"))
}

func (e endpoints) backfill(r *route.Request, request *model.BackfillRequest) ([]*model.ScheduleExecution, error) {
	return e.s.Backfill(r.Ctx, r.Text("name"), *request)
}

func (e endpoints) preview(r *route.Request) ([]int64, error) {
	return e.s.Preview(r.Text("cronExpression"), r.Text("zoneId"), r.Time("scheduleStartTime"), r.Time("scheduleEndTime"), r.Int("limit"))
}

func (e endpoints) searchExecutions(r *route.Request) (*model.SearchResult[*model.ScheduleExecution], error) {
	return e.s.Executions(r.Ctx, view.Search{Query: r.Text("query"), FreeText: r.Text("freeText"), Sort: r.Text("sort"), Start: r.Int("start"), Size: r.Int("size")})
}

type schedulerStatus struct {
	Status string `json:"status"`
}

func (e endpoints) pauseAll(paused bool) func(*route.Request) (schedulerStatus, error) {
	return func(r *route.Request) (schedulerStatus, error) {
		return schedulerStatus{"done"}, e.s.SetPausedAll(r.Ctx, paused)
	}
}

type requeuedSchedules struct {
	Count   int      `json:"recordIds.size"`
	Samples []string `json:"sampleIds"`
}

func (e endpoints) rearm(r *route.Request) (requeuedSchedules, error) {
	const samples = 10
	names, err := e.s.Rearm(r.Ctx)
	return requeuedSchedules{Count: len(names), Samples: names[:min(samples, len(names))]}, err
}

func (s *Scheduler) sinks(ctx context.Context) ([]string, error) {
	all, err := s.Find(ctx, Filter{})
	return validate.Sinks(nil, all), err
}
