package route

import (
	"context"

	"go.opentelemetry.io/otel/propagation"
)

// InTrace returns a context with a caller's span. A malformed traceparent is ignored, as its standard asks.
func InTrace(ctx context.Context, traceparent, tracestate string) context.Context {
	if traceparent == "" {
		return ctx
	}
	return propagation.TraceContext{}.Extract(ctx, propagation.MapCarrier{"traceparent": traceparent, "tracestate": tracestate})
}
