package client

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"

	"github.com/attacca-engine/attacca/model"
)

// Definitions are what a program needs the server to have.
type Definitions struct {
	Tasks     []*model.TaskDef
	Workflows []*model.WorkflowDef
	Schedules []*model.Schedule
}

// Ensure registers the definitions that the server lacks, and leaves those that it has as they are.
// It goes by name, and for a workflow by version too.
func (c *Client) Ensure(ctx context.Context, wanted Definitions) error {
	for _, def := range wanted.Tasks {
		_, err := c.TaskDef(ctx, def.Name)
		if errors.Is(err, ErrNotFound) {
			err = c.SaveTaskDefs(ctx, def)
		}
		if err != nil {
			return err
		}
	}
	for _, def := range wanted.Workflows {
		_, err := c.WorkflowDef(ctx, def.Name, def.Version)
		if errors.Is(err, ErrNotFound) {
			err = c.do(ctx, call{method: http.MethodPost, path: path("metadata", "workflow"), body: everyField{def}})
		}
		if err != nil && !errors.Is(err, ErrConflict) {
			return err
		}
	}
	for _, schedule := range wanted.Schedules {
		_, err := c.Schedule(ctx, schedule.Name)
		if errors.Is(err, ErrNotFound) {
			_, err = c.SaveSchedule(ctx, schedule)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// SaveWorkflowDefs registers or replaces workflow definitions, all or none.
func (c *Client) SaveWorkflowDefs(ctx context.Context, defs ...*model.WorkflowDef) error {
	return c.do(ctx, call{method: http.MethodPut, path: path("metadata", "workflow"), body: everyFieldOf(defs)})
}

// ValidateWorkflowDef checks a definition without storing it.
func (c *Client) ValidateWorkflowDef(ctx context.Context, def *model.WorkflowDef) error {
	return c.do(ctx, call{method: http.MethodPost, path: path("metadata", "workflow", "validate"), body: def})
}

// WorkflowDef returns one version of a workflow. Version 0 is the highest.
func (c *Client) WorkflowDef(ctx context.Context, name string, version int) (*model.WorkflowDef, error) {
	query := url.Values{}
	if version != 0 {
		query.Set("version", strconv.Itoa(version))
	}
	return getNamed[*model.WorkflowDef](ctx, c, query, "metadata", "workflow", name)
}

// WorkflowDefs lists every version of every workflow.
func (c *Client) WorkflowDefs(ctx context.Context) ([]*model.WorkflowDef, error) {
	return get[[]*model.WorkflowDef](ctx, c, nil, "metadata", "workflow")
}

// DeleteWorkflowDef deletes one version of a workflow.
func (c *Client) DeleteWorkflowDef(ctx context.Context, name string, version int) error {
	return c.do(ctx, call{method: http.MethodDelete, path: path("metadata", "workflow", name, strconv.Itoa(version)), repeat: ifUnsent})
}

// SaveTaskDefs registers or replaces task definitions, all or none.
func (c *Client) SaveTaskDefs(ctx context.Context, defs ...*model.TaskDef) error {
	return c.do(ctx, call{method: http.MethodPost, path: path("metadata", "taskdefs"), body: everyFieldOf(defs)})
}

// TaskDef returns a task definition.
func (c *Client) TaskDef(ctx context.Context, name string) (*model.TaskDef, error) {
	return get[*model.TaskDef](ctx, c, nil, "metadata", "taskdefs", name)
}

// TaskDefs lists the task definitions.
func (c *Client) TaskDefs(ctx context.Context) ([]*model.TaskDef, error) {
	return get[[]*model.TaskDef](ctx, c, nil, "metadata", "taskdefs")
}

// DeleteTaskDef deletes a task definition.
func (c *Client) DeleteTaskDef(ctx context.Context, name string) error {
	return c.do(ctx, call{method: http.MethodDelete, path: path("metadata", "taskdefs", name), repeat: ifUnsent})
}
