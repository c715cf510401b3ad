package link

import (
	"context"

	"go.opentelemetry.io/otel/propagation"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// TraceHeaders are the headers of W3C Trace Context.
var TraceHeaders = propagation.TraceContext{}.Fields()

// Trace reads a message's place in a trace. It is nil if the headers are absent or malformed.
func Trace(header func(name string) string) *state.Trace {
	headers := propagation.MapCarrier{}
	for _, name := range TraceHeaders {
		headers[name] = header(name)
	}
	return state.TraceIn(propagation.TraceContext{}.Extract(context.Background(), headers))
}
