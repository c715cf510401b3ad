package api

import (
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/calendar"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/model"
)

type schedulerStatus struct {
	Status string `json:"status"`
}

type requeuedSchedules struct {
	Count   int      `json:"recordIds.size"`
	Samples []string `json:"sampleIds"`
}

// scheduleRoutes is the scheduler's part of the table. The SDKs differ in the methods that they pause and resume with.
func scheduleRoutes() []*route {
	var (
		paging   = query(count("start", 0), number("size", 100, 0, maxPage), text("sort"), param{name: "freeText", initial: value{text: "*"}})
		pausing  = query(text("reason"))
		schedule = model.Schedule{}
		done     = schedulerStatus{}
	)
	return []*route{
		{"POST /api/scheduler/schedules", operator, "Create or replace a schedule", saveSchedule, nil, schedule, schedule},
		{"GET /api/scheduler/schedules", viewer, "List the schedules", listSchedules, query(text("workflowName")), nil, []model.Schedule{}},
		{"GET /api/scheduler/schedules/search", viewer, "Search schedules", searchSchedules,
			append(query(text("workflowName"), text("scheduleName"), flag("paused", false)), paging...), nil, model.SearchResult[model.Schedule]{}},
		{"GET /api/scheduler/schedules/{name}", viewer, "Get a schedule", getSchedule, nil, nil, schedule},
		{"GET /api/scheduler/schedules/{name}/definition", viewer, "Get a schedule, also one named search", getSchedule, nil, nil, schedule},
		{"DELETE /api/scheduler/schedules/{name}", operator, "Delete a schedule", deleteSchedule, nil, nil, void{}},
		{"PUT /api/scheduler/schedules/{name}/pause", operator, "Pause a schedule", pauseSchedule, pausing, nil, void{}},
		{"GET /api/scheduler/schedules/{name}/pause", operator, "Pause a schedule", pauseSchedule, pausing, nil, void{}},
		{"PUT /api/scheduler/schedules/{name}/resume", operator, "Resume a paused schedule", resumeSchedule, nil, nil, void{}},
		{"GET /api/scheduler/schedules/{name}/resume", operator, "Resume a paused schedule", resumeSchedule, nil, nil, void{}},
		{"POST /api/scheduler/schedules/{name}/trigger", operator, "Fire a schedule now", triggerSchedule,
			query(text("idempotencyKey")), nil, model.ScheduleExecution{}},
		{"POST /api/scheduler/schedules/{name}/backfill", operator, "Fire the past slots that have not run", backfillSchedule,
			nil, model.BackfillRequest{}, []model.ScheduleExecution{}},
		{"PUT /api/scheduler/bulk/pause", operator, "Pause schedules", pauseSchedules, nil, []string{}, model.BulkResponse{}},
		{"PUT /api/scheduler/bulk/resume", operator, "Resume schedules", resumeSchedules, nil, []string{}, model.BulkResponse{}},
		{"GET /api/scheduler/nextFewSchedules", viewer, "List up to five coming slots of a cron expression", previewSlots,
			query(required(text("cronExpression")), param{name: "zoneId", initial: value{text: "UTC"}}, number("scheduleStartTime", 0, 0, calendar.MaxTime),
				number("scheduleEndTime", 0, 0, calendar.MaxTime), count("limit", 5)), nil, []int64{}},
		{"GET /api/scheduler/search/executions", viewer, "Search what became of slots", searchExecutions,
			append(query(text("query")), paging...), nil, model.SearchResult[model.ScheduleExecution]{}},
		{"GET /api/scheduler/admin/status", viewer, "Tell whether every cron is stopped", getSchedulerStatus, nil, nil, model.SchedulerStatus{}},
		{"GET /api/scheduler/admin/pause", operator, "Stop every schedule's cron", haltScheduler(true), nil, nil, done},
		{"POST /api/scheduler/admin/pause", operator, "Stop every schedule's cron", haltScheduler(true), nil, nil, done},
		{"GET /api/scheduler/admin/resume", operator, "Let the crons go on", haltScheduler(false), nil, nil, done},
		{"POST /api/scheduler/admin/resume", operator, "Let the crons go on", haltScheduler(false), nil, nil, done},
		{"GET /api/scheduler/admin/requeue", operator, "Set every schedule's timer again", rearmSchedules, nil, nil, requeuedSchedules{}},
	}
}

func saveSchedule(c *call) error {
	var schedule model.Schedule
	if err := c.decode(&schedule); err != nil {
		return err
	}
	return c.sendJSON(c.Schedules.Save(c.ctx, &schedule))
}

func getSchedule(c *call) error { return c.sendJSON(c.Schedules.Get(c.ctx, c.text("name"))) }

func listSchedules(c *call) error {
	return c.sendJSON(c.Schedules.Find(c.ctx, service.ScheduleFilter{Workflow: c.text("workflowName")}))
}

func searchSchedules(c *call) error {
	filter := service.ScheduleFilter{
		Workflow: c.text("workflowName"), NamePart: c.text("scheduleName"), FreeText: c.text("freeText"), Sort: c.text("sort"),
	}
	if c.param("paused").given {
		filter.Paused = new(c.flag("paused"))
	}
	found, err := c.Schedules.Find(c.ctx, filter)
	page := found[min(c.number("start"), len(found)):]
	return c.sendJSON(model.SearchResult[*model.Schedule]{TotalHits: int64(len(found)), Results: page[:min(c.number("size"), len(page))]}, err)
}

func deleteSchedule(c *call) error {
	// Deleting an unknown name succeeds, so nothing else would try a + as a space.
	if _, err := c.Schedules.Get(c.ctx, c.text("name")); errors.Is(err, fault.ErrNotFound) {
		c.respace()
	}
	return c.sendVoid(c.Schedules.Delete(c.ctx, c.text("name")))
}

func pauseSchedule(c *call) error {
	return c.sendVoid(c.Schedules.Pause(c.ctx, c.text("name"), c.text("reason")))
}

func resumeSchedule(c *call) error { return c.sendVoid(c.Schedules.Resume(c.ctx, c.text("name"))) }

func pauseSchedules(c *call) error {
	return applyInBulk(c, func(name string) error { return c.Schedules.Pause(c.ctx, name, "") })
}

func resumeSchedules(c *call) error {
	return applyInBulk(c, func(name string) error { return c.Schedules.Resume(c.ctx, name) })
}

func triggerSchedule(c *call) error {
	return c.sendJSON(c.Schedules.TriggerOnce(c.ctx, c.text("name"), c.text("idempotencyKey")))
}

func backfillSchedule(c *call) error {
	var request model.BackfillRequest
	if err := c.decode(&request); err != nil {
		return err
	}
	return c.sendJSON(c.Schedules.Backfill(c.ctx, c.text("name"), request))
}

func previewSlots(c *call) error {
	start, end := c.param("scheduleStartTime").number, c.param("scheduleEndTime").number
	return c.sendJSON(c.Schedules.Preview(c.text("cronExpression"), c.text("zoneId"), start, end, c.number("limit")))
}

func searchExecutions(c *call) error {
	return c.sendJSON(c.Schedules.Executions(c.ctx, c.search(false)))
}

func getSchedulerStatus(c *call) error { return c.sendJSON(c.Schedules.Status(c.ctx)) }

func haltScheduler(halted bool) func(*call) error {
	return func(c *call) error { return c.sendJSON(schedulerStatus{"done"}, c.Schedules.Halt(c.ctx, halted)) }
}

func rearmSchedules(c *call) error {
	const samples = 10
	names, err := c.Schedules.Rearm(c.ctx)
	return c.sendJSON(requeuedSchedules{Count: len(names), Samples: names[:min(samples, len(names))]}, err)
}
