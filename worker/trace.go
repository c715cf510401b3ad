package worker

import (
	"context"
	"log/slog"

	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// inTrace makes a task the parent of the spans that its function starts, and of the runs.
func inTrace(ctx context.Context, task *claimedTask) context.Context {
	if task.Traceparent == "" {
		return ctx
	}
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": task.Traceparent, "tracestate": task.Tracestate})
}

// logger returns the worker's own log, with the ids that the server's has.
func (a *attempt) logger() *slog.Logger {
	logger := a.options.Logger.With("workflowId", a.task.WorkflowInstanceID, "taskId", a.task.TaskID)
	if span := trace.SpanContextFromContext(inTrace(context.Background(), a.task)); span.IsValid() {
		return logger.With("traceId", span.TraceID().String())
	}
	return logger
}
