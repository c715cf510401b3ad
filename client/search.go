package client

import (
	"context"
	"net/url"
	"strconv"

	"github.com/attacca-engine/attacca/model"
)

// Page selects part of a list. The zero value is the first 100 entries.
type Page struct{ Start, Size int }

func (p Page) query() url.Values {
	query := url.Values{"start": {strconv.Itoa(p.Start)}}
	if p.Size != 0 {
		query.Set("size", strconv.Itoa(p.Size))
	}
	return query
}

// Search selects runs, tasks or executions of schedules. The zero value is the newest 100.
type Search struct {
	// Query is such as "workflowType = 'nightly' AND status IN (FAILED, TIMED_OUT)".
	Query    string
	FreeText string
	// Sort is such as "startTime:DESC".
	Sort string
	Page Page
}

func (s Search) query() url.Values {
	query := s.Page.query()
	query.Set("query", s.Query)
	query.Set("freeText", s.FreeText)
	query.Set("sort", s.Sort)
	return query
}

// SearchWorkflows finds runs.
func (c *Client) SearchWorkflows(ctx context.Context, search Search) (model.SearchResult[model.WorkflowSummary], error) {
	return get[model.SearchResult[model.WorkflowSummary]](ctx, c, search.query(), "workflow", "search")
}

// SearchTasks finds tasks.
func (c *Client) SearchTasks(ctx context.Context, search Search) (model.SearchResult[model.TaskSummary], error) {
	return get[model.SearchResult[model.TaskSummary]](ctx, c, search.query(), "tasks", "search")
}

// SearchExecutions finds what became of schedules' slots.
func (c *Client) SearchExecutions(ctx context.Context, search Search) (model.SearchResult[model.ScheduleExecution], error) {
	return get[model.SearchResult[model.ScheduleExecution]](ctx, c, search.query(), "scheduler", "search", "executions")
}
