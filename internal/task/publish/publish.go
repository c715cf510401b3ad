// Package publish is the call of an EVENT task whose sink is a broker.
package publish

import (
	"context"
	"errors"
	"log/slog"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/core/decider"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
)

// Call publishes a task's output. It waits out a broker's outage.
type Call struct {
	Brokers broker.Providers
	// Unrouted stores an event that its broker had no queue for.
	Unrouted func(ctx context.Context, event *state.Event) error
	Logger   *slog.Logger
}

// Run implements task.Call.
func (c Call) Run(ctx context.Context, request task.Request) task.Result {
	err := c.publish(ctx, request)
	switch {
	case err == nil:
		return task.Result{}
	case errors.Is(err, fault.ErrInvalid):
		return task.Result{Failed: true, Reason: err.Error()}
	case request.Retries == 0 && ctx.Err() == nil:
		c.Logger.Warn("an event cannot be published yet", append(request.Task.LogAttrs(), "error", request.Redact(err.Error()))...)
	}
	return task.Result{Retry: true}
}

func (c Call) publish(ctx context.Context, request task.Request) error {
	run, err := request.Header()
	if err != nil {
		return err
	}
	err = broker.Publish(ctx, c.Brokers, decider.EventOf(request.Task, jsonv.NewDoc(jsonv.Encode(request.Input)), run), "")
	if !errors.Is(err, broker.ErrUnrouted) {
		return err
	}
	stored, err := request.Stored()
	if err != nil {
		return err
	}
	return c.Unrouted(ctx, decider.EventOf(request.Task, stored, run))
}
