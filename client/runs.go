package client

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"

	"github.com/attacca-engine/attacca/model"
)

// Start starts the highest version of a workflow, and returns the run's id. The input is nil, or encodes as a JSON object.
func (c *Client) Start(ctx context.Context, name string, input any) (string, error) {
	encoded, err := object(input)
	if err != nil {
		return "", invalid("the input of %s: %w", name, err)
	}
	return c.StartWith(ctx, model.StartWorkflowRequest{Name: name, Input: encoded})
}

// StartWith starts a run and returns its id. A request without an idempotency key is given a random one,
// so that it starts one run however often it is sent. With a key of your own, that takes RETURN_EXISTING.
// Starts that are made at once share requests, and each still succeeds or fails alone.
func (c *Client) StartWith(ctx context.Context, request model.StartWorkflowRequest) (string, error) {
	if request.IdempotencyKey == "" {
		request.IdempotencyKey, request.IdempotencyStrategy = timeOrderedID(), model.IdempotencyReturnExisting
	}
	start := call{method: http.MethodPost, path: path("workflow"), body: request, share: c.shareStart}
	if request.IdempotencyStrategy != model.IdempotencyReturnExisting {
		start.repeat = ifUnsent
	}
	id, err := c.send(ctx, start)
	return string(id), err
}

// Workflow returns a run with its tasks.
func (c *Client) Workflow(ctx context.Context, id string) (*model.Workflow, error) {
	run, err := get[*model.Workflow](ctx, c, nil, "workflow", id)
	if err == nil && model.Value(run).WorkflowID == "" { // the id was the name of another route, such as "search"
		return nil, fmt.Errorf("run %s: %w", id, ErrNotFound)
	}
	return run, err
}

// Status returns a run's status, at a cost that does not grow with the run.
func (c *Client) Status(ctx context.Context, id string) (model.WorkflowStatus, error) {
	state, err := get[model.RunState](ctx, c, nil, "workflow", id, "status")
	return state.Status, err
}

// Pause keeps a run from scheduling further tasks.
func (c *Client) Pause(ctx context.Context, id string) error {
	return c.do(ctx, call{method: http.MethodPut, path: path("workflow", id, "pause")})
}

// Resume lets a paused run go on.
func (c *Client) Resume(ctx context.Context, id string) error {
	return c.do(ctx, call{method: http.MethodPut, path: path("workflow", id, "resume"), repeat: ifUnsent})
}

// Terminate ends a run and cancels its open tasks.
func (c *Client) Terminate(ctx context.Context, id, reason string) error {
	return c.do(ctx, call{method: http.MethodDelete, path: path("workflow", id), query: url.Values{"reason": {reason}}})
}

// Retry continues an ended run from its failed tasks. A FOR_EACH or DAG redoes only what did not succeed.
func (c *Client) Retry(ctx context.Context, id string) error {
	return c.do(ctx, call{method: http.MethodPost, path: path("workflow", id, "retry"), repeat: ifUnsent})
}

// Restart begins an ended run again.
func (c *Client) Restart(ctx context.Context, id string) error {
	return c.do(ctx, call{method: http.MethodPost, path: path("workflow", id, "restart"), repeat: ifUnsent})
}

// Rerun runs an ended run again from a task, or with another input.
func (c *Client) Rerun(ctx context.Context, id string, request model.RerunRequest) error {
	return c.do(ctx, call{method: http.MethodPost, path: path("workflow", id, "rerun"), body: request, repeat: ifUnsent})
}

// SkipTask skips a task that the run has not reached.
func (c *Client) SkipTask(ctx context.Context, id, ref string, request model.SkipTaskRequest) error {
	return c.do(ctx, call{method: http.MethodPut, path: path("workflow", id, "skiptask", ref), body: request, repeat: ifUnsent})
}

// Remove deletes a run and its tasks.
func (c *Client) Remove(ctx context.Context, id string) error {
	query := url.Values{"archiveWorkflow": {"false"}}
	return c.do(ctx, call{method: http.MethodDelete, path: path("workflow", id, "remove"), query: query, repeat: ifUnsent})
}

// ForEach returns a FOR_EACH's counts and errors, and a page of its batches: those with one of the statuses, if any is given.
func (c *Client) ForEach(ctx context.Context, id, ref string, page Page, statuses ...model.TaskStatus) (*model.ForEachProgress, error) {
	query := page.query()
	for _, status := range statuses {
		query.Add("status", string(status))
	}
	return get[*model.ForEachProgress](ctx, c, query, "workflow", id, "foreach", ref)
}

// SetConcurrency changes how many batches of a FOR_EACH run at once.
func (c *Client) SetConcurrency(ctx context.Context, id, ref string, limit int) error {
	return c.do(ctx, call{method: http.MethodPut, path: path("workflow", id, "foreach", ref), body: model.Concurrency{MaxConcurrency: limit}})
}

// Callbacks lists the deliveries of a run's callbacks, oldest first.
func (c *Client) Callbacks(ctx context.Context, id string) ([]model.CallbackDelivery, error) {
	return get[[]model.CallbackDelivery](ctx, c, nil, "workflow", id, "callbacks")
}

// ResendCallback sends a delivery again, under the same id.
func (c *Client) ResendCallback(ctx context.Context, id, deliveryID string) error {
	return c.do(ctx, call{method: http.MethodPost, path: path("workflow", id, "callbacks", deliveryID, "resend")})
}

// WebhookSecret returns the key that signs callbacks.
func (c *Client) WebhookSecret(ctx context.Context) (string, error) {
	secret, err := c.send(ctx, call{method: http.MethodGet, path: path("admin", "webhook-secret")})
	return string(secret), err
}

func object(value any) (encoded model.Object, err error) {
	data, err := json.Marshal(value)
	if err == nil {
		err = encoded.UnmarshalJSON(data)
	}
	return encoded, err
}
