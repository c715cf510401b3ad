package client

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/attacca-engine/attacca/model"
)

// UndoWith gives the step a task that undoes it, if its run fails or is cancelled.
func (s Step) UndoWith(undoing Step) Step {
	return s.edit(func(t *model.WorkflowTask) error {
		tasks, err := build([]Step{undoing})
		if err == nil {
			t.Compensate = tasks[0]
		}
		return err
	})
}

// IdempotencyKey is the expression for the idempotency key of the step with a reference name.
func IdempotencyKey(ref string) string { return expression(ref, "idempotencyKey") }

// Cancel winds a run down: it waits up to five minutes for the tasks that workers hold, undoes its tasks, and ends TERMINATED.
// It returns once that has begun.
func (c *Client) Cancel(ctx context.Context, id, reason string) error {
	return c.CancelWithin(ctx, id, reason, model.DefaultGraceSeconds*time.Second)
}

// CancelWithin is Cancel with another time for the held tasks, which is rounded up to seconds.
func (c *Client) CancelWithin(ctx context.Context, id, reason string, grace time.Duration) error {
	query := url.Values{"reason": {reason}, "graceSeconds": {strconv.FormatInt(int64((grace+time.Second-1)/time.Second), 10)}}
	return c.do(ctx, call{method: http.MethodPost, path: path("workflow", id, "cancel"), query: query})
}

// Compensate begins to undo what is not yet undone of an ended run. skip names the undoings that were done by hand.
func (c *Client) Compensate(ctx context.Context, id string, skip ...string) error {
	return c.do(ctx, call{method: http.MethodPost, path: path("workflow", id, "compensate"), query: url.Values{"skip": skip}, repeat: ifUnsent})
}
