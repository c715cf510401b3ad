package api

import (
	"context"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/model"
)

const reviewSummary = "List the errors and likely mistakes in "

func reviewRoutes() []*route {
	return []*route{
		{"POST /api/metadata/workflow/review", viewer, reviewSummary + "a workflow definition", reviewing((*catalog.Catalog).ReviewWorkflow),
			nil, model.WorkflowDef{}, model.Review{}},
		{"POST /api/metadata/taskdefs/review", viewer, reviewSummary + "a task definition", reviewing((*catalog.Catalog).ReviewTaskDef),
			nil, model.TaskDef{}, model.Review{}},
		{"POST /api/metadata/alerts/review", viewer, reviewSummary + "an alert rule", reviewing((*catalog.Catalog).ReviewAlertRule),
			nil, model.AlertRule{}, model.Review{}},
		{"POST /api/scheduler/review", viewer, reviewSummary + "a schedule", reviewing((*catalog.Catalog).ReviewSchedule),
			nil, model.Schedule{}, model.Review{}},
		{"POST /api/event/review", viewer, reviewSummary + "an event handler", reviewHandler, nil, model.EventHandler{}, model.Review{}},
	}
}

func reviewing(review func(*catalog.Catalog, context.Context, []byte) (model.Review, error)) func(*call) error {
	return func(c *call) error {
		written, err := c.object()
		if err != nil {
			return err
		}
		return c.sendJSON(review(c.Catalog, c.ctx, written))
	}
}

func reviewHandler(c *call) error {
	written, err := c.object()
	if err != nil {
		return err
	}
	rules, err := c.Alerts.Rules(c.ctx)
	if err != nil {
		return err
	}
	schedules, err := c.Schedules.Find(c.ctx, service.ScheduleFilter{})
	if err != nil {
		return err
	}
	return c.sendJSON(c.Catalog.ReviewHandler(c.ctx, written, validate.Sinks(rules, schedules)))
}
