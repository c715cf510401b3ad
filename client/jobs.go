package client

import (
	"context"
	"net/http"
	"net/url"

	"github.com/attacca-engine/attacca/model"
)

// RegisterJob has the server make a job's definitions from its description. Package shard calls it.
func (c *Client) RegisterJob(ctx context.Context, job *model.Job, intent model.JobIntent) (model.JobVersion, error) {
	return fetch[model.JobVersion](ctx, c, call{method: http.MethodPost, path: path("jobs"), query: url.Values{"intent": {string(intent)}}, body: job})
}

// RegisterTaskTypes gives each of up to 1,000 task types that has no definition that of [model.NewLeasedTaskDef].
func (c *Client) RegisterTaskTypes(ctx context.Context, taskTypes ...string) error {
	return c.do(ctx, call{method: http.MethodPost, path: path("jobs", "tasks"), body: append([]string{}, taskTypes...)})
}
