package client

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/attacca-engine/attacca/model"
)

// RegisterJob has the server make a job's definitions from its description. Package shard calls it.
func (c *Client) RegisterJob(ctx context.Context, job *model.Job, intent model.JobIntent) (model.JobVersion, error) {
	return fetch[model.JobVersion](ctx, c, call{method: http.MethodPost, path: path("jobs"), query: url.Values{"intent": {string(intent)}}, body: job})
}

// RegisterTaskTypes gives each of up to 1,000 task types that has no definition that of [model.NewLeasedTaskDef].
func (c *Client) RegisterTaskTypes(ctx context.Context, taskTypes ...string) error {
	tasks := make([]model.PlainTask, len(taskTypes))
	for i, name := range taskTypes {
		tasks[i].Name = name
	}
	return c.do(ctx, call{method: http.MethodPost, path: path("jobs", "tasks"), body: tasks})
}

// JobParts returns a page of the shards that have succeeded, with nothing masked, to the worker that holds their job's reduce.
func (c *Client) JobParts(ctx context.Context, reduce *model.Task, page Page) (*model.ForEachProgress, error) {
	query := page.query()
	query.Set("status", string(model.TaskCompleted))
	query.Set("for", reduce.TaskID)
	shards := strings.TrimSuffix(reduce.TaskType, model.JobReduce) + model.JobShards
	return get[*model.ForEachProgress](ctx, c, query, "workflow", reduce.WorkflowInstanceID, "foreach", shards)
}

// JobResult returns the task that has another job's result, with nothing masked, to a worker that holds a job's task of the same run.
func (c *Client) JobResult(ctx context.Context, held *model.Task, taskID string) (*model.Task, error) {
	return get[*model.Task](ctx, c, url.Values{"for": {held.TaskID}}, "tasks", taskID)
}
