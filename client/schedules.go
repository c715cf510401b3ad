package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/attacca-engine/attacca/model"
)

// SaveSchedule creates or replaces a schedule, and returns it as stored.
func (c *Client) SaveSchedule(ctx context.Context, schedule *model.Schedule) (*model.Schedule, error) {
	return fetch[*model.Schedule](ctx, c, call{method: http.MethodPost, path: path("scheduler", "schedules"), body: everyField{schedule}})
}

// Schedule returns a schedule.
func (c *Client) Schedule(ctx context.Context, name string) (*model.Schedule, error) {
	if name == "search" { // that path is the search's
		return get[*model.Schedule](ctx, c, nil, "scheduler", "schedules", name, "definition")
	}
	return getNamed[*model.Schedule](ctx, c, nil, "scheduler", "schedules", name)
}

// Schedules lists the schedules.
func (c *Client) Schedules(ctx context.Context) ([]*model.Schedule, error) {
	return get[[]*model.Schedule](ctx, c, nil, "scheduler", "schedules")
}

// DeleteSchedule deletes a schedule, if there is one.
func (c *Client) DeleteSchedule(ctx context.Context, name string) error {
	return c.do(ctx, call{method: http.MethodDelete, path: path("scheduler", "schedules", name)})
}

// PauseSchedule stops a schedule's cron.
func (c *Client) PauseSchedule(ctx context.Context, name, reason string) error {
	return c.do(ctx, call{method: http.MethodPut, path: path("scheduler", "schedules", name, "pause"), query: url.Values{"reason": {reason}}})
}

// ResumeSchedule lets a paused schedule go on.
func (c *Client) ResumeSchedule(ctx context.Context, name string) error {
	return c.do(ctx, call{method: http.MethodPut, path: path("scheduler", "schedules", name, "resume"), repeat: ifUnsent})
}

// TriggerSchedule fires a schedule now, under its overlap policy.
func (c *Client) TriggerSchedule(ctx context.Context, name string) (*model.ScheduleExecution, error) {
	return fetch[*model.ScheduleExecution](ctx, c, call{method: http.MethodPost, path: path("scheduler", "schedules", name, "trigger"), repeat: ifUnsent})
}

// TriggerScheduleFor is TriggerSchedule with the date and time of a slot, which may have fired before.
func (c *Client) TriggerScheduleFor(ctx context.Context, name string, slot time.Time) (*model.ScheduleExecution, error) {
	return fetch[*model.ScheduleExecution](ctx, c, call{
		method: http.MethodPost, path: path("scheduler", "schedules", name, "trigger"), repeat: ifUnsent,
		query: url.Values{"scheduledTime": {strconv.FormatInt(slot.UnixMilli(), 10)}},
	})
}

// BackfillSchedule fires the slots that have not run between two times, both included.
func (c *Client) BackfillSchedule(ctx context.Context, name string, from, to time.Time) ([]model.ScheduleExecution, error) {
	return fetch[[]model.ScheduleExecution](ctx, c, call{
		method: http.MethodPost, path: path("scheduler", "schedules", name, "backfill"), repeat: ifUnsent,
		body: model.BackfillRequest{From: from.UnixMilli(), To: to.UnixMilli()},
	})
}
