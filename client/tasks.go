package client

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/attacca-engine/attacca/model"
)

const maxPollWait = 5 * time.Second

// Poll asks for tasks. Package worker does so for you.
type Poll struct {
	TaskType, Domain, WorkerID string
	// Count is the most tasks to claim. It defaults to 1.
	Count int
	// Wait is how long to wait for the first, up to 5 seconds.
	Wait time.Duration
}

// Poll claims tasks. It is tried once, since its caller polls again anyway.
func (c *Client) Poll(ctx context.Context, poll Poll) ([]*model.Task, error) {
	return fetch[[]*model.Task](ctx, c, call{method: http.MethodGet, path: path("tasks", "poll", "batch", poll.TaskType), repeat: never, query: url.Values{
		"workerid": {poll.WorkerID}, "domain": {poll.Domain}, "count": {strconv.Itoa(max(poll.Count, 1))},
		"timeout": {strconv.FormatInt(min(poll.Wait, maxPollWait).Milliseconds(), 10)},
	}})
}

// Exchange reports results, renews leases and claims tasks, in one request. Package worker does so for you.
// It is tried once, since the slots that it offers may be taken by the next time.
// Each task is the JSON of a [model.Task], most of which a worker need not decode.
func (c *Client) Exchange(ctx context.Context, exchange model.Exchange) (receipts model.Receipts, tasks []model.Raw, err error) {
	reply, err := post[struct {
		model.Receipts
		Tasks []model.Raw `json:"tasks"`
	}](ctx, c, &exchange, "tasks", "exchange")
	if err != nil {
		return receipts, nil, err
	}
	if len(reply.Results) != len(exchange.Results) || len(reply.Heartbeats) != len(exchange.Heartbeats) || len(reply.Tasks) > exchange.Slots {
		return receipts, nil, errors.New("the reply to an exchange does not fit its results, heartbeats or slots")
	}
	return reply.Receipts, reply.Tasks, nil
}

// Update reports on a task. The status IN_PROGRESS returns a worker's task to its queue.
func (c *Client) Update(ctx context.Context, result model.TaskResult) error {
	update := call{method: http.MethodPost, path: path("tasks"), body: result}
	if !result.Status.Terminal() && !result.ExtendLease {
		update.repeat = ifUnsent // a repeat would take the task from its next worker
	}
	return c.do(ctx, update)
}

// UpdateByRef gives a status to a run's open task, such as a WAIT or HUMAN, and merges output into the task's.
// It fails with [ErrNotFound] if no task with that reference name is open.
func (c *Client) UpdateByRef(ctx context.Context, id, ref string, status model.TaskStatus, output any) error {
	encoded, err := object(output)
	if err != nil {
		return invalid("the output of %s: %w", ref, err)
	}
	taskID, err := c.send(ctx, call{method: http.MethodPost, path: path("tasks", id, ref, string(status)), body: encoded, repeat: ifUnsent})
	if err == nil && len(taskID) == 0 {
		return fmt.Errorf("an open task %s of run %s: %w", ref, id, ErrNotFound)
	}
	return err
}

// Heartbeat renews a task's lease, and stores a checkpoint if there is one.
func (c *Client) Heartbeat(ctx context.Context, taskID string, heartbeat model.Heartbeat) (model.HeartbeatReply, error) {
	return fetch[model.HeartbeatReply](ctx, c, call{method: http.MethodPost, path: path("tasks", taskID, "heartbeat"), body: heartbeat})
}

// Task returns one attempt at a task.
func (c *Client) Task(ctx context.Context, taskID string) (*model.Task, error) {
	return getNamed[*model.Task](ctx, c, nil, "tasks", taskID)
}

// Log adds a line to a task's log.
func (c *Client) Log(ctx context.Context, taskID, line string) error {
	return c.do(ctx, call{method: http.MethodPost, path: path("tasks", taskID, "log"), body: line, repeat: ifUnsent})
}

// Logs returns a task's log, oldest line first.
func (c *Client) Logs(ctx context.Context, taskID string) ([]model.TaskExecLog, error) {
	return get[[]model.TaskExecLog](ctx, c, nil, "tasks", taskID, "log")
}

// QueueSize counts the tasks of a type that wait in a domain, which may be empty.
func (c *Client) QueueSize(ctx context.Context, taskType, domain string) (int, error) {
	return get[int](ctx, c, url.Values{"taskType": {taskType}, "domain": {domain}}, "tasks", "queue", "size")
}

// PauseQueue stops handing out a type's tasks, in every domain.
func (c *Client) PauseQueue(ctx context.Context, taskType string) error {
	return c.do(ctx, call{method: http.MethodPut, path: path("tasks", "queue", taskType, "pause")})
}

// ResumeQueue hands out a type's tasks again.
func (c *Client) ResumeQueue(ctx context.Context, taskType string) error {
	return c.do(ctx, call{method: http.MethodPut, path: path("tasks", "queue", taskType, "resume")})
}

// PausedQueues lists the paused task types.
func (c *Client) PausedQueues(ctx context.Context) ([]string, error) {
	return get[[]string](ctx, c, nil, "tasks", "queue", "paused")
}
