package client

import (
	"context"
	"net/http"

	"github.com/attacca-engine/attacca/model"
)

// Workers lists those that were seen in the last 15 minutes or hold a task, by id.
func (c *Client) Workers(ctx context.Context) ([]model.Worker, error) {
	return get[[]model.Worker](ctx, c, nil, "workers")
}

// DrainWorker stops handing out tasks to a worker. Its results are still taken.
func (c *Client) DrainWorker(ctx context.Context, workerID string) error {
	return c.do(ctx, call{method: http.MethodPut, path: path("workers", workerID, "drain")})
}

// ResumeWorker hands out tasks to a drained worker again.
func (c *Client) ResumeWorker(ctx context.Context, workerID string) error {
	return c.do(ctx, call{method: http.MethodPut, path: path("workers", workerID, "resume")})
}

// ReleaseWorker offers the tasks that a worker holds again, with no retry used, and counts them.
// Drain it first, or it may take them back.
func (c *Client) ReleaseWorker(ctx context.Context, workerID string) (int, error) {
	reply, err := fetch[model.Released](ctx, c, call{method: http.MethodPost, path: path("workers", workerID, "release"), repeat: ifUnsent})
	return reply.Released, err
}
