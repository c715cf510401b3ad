package api

import (
	"context"
	"fmt"
	"net/http"

	"github.com/attacca-engine/attacca/model"
)

// Start starts a run and returns its id.
func (c *Client) Start(ctx context.Context, request model.StartWorkflowRequest) (string, error) {
	id, err := c.Do(ctx, Request{Method: http.MethodPost, Path: []string{"workflow"}, Body: request})
	return string(id), err
}

// Run returns a run with its tasks.
func (c *Client) Run(ctx context.Context, id string) (*model.Workflow, error) {
	var run model.Workflow
	if err := c.Get(ctx, &run, nil, "workflow", id); err != nil {
		return nil, err
	}
	if run.WorkflowID == "" { // the id was the name of another route, such as "search"
		return nil, fmt.Errorf("no run has the id %q", id)
	}
	return &run, nil
}
