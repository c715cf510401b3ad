package api

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"go.opentelemetry.io/otel/propagation"

	"github.com/attacca-engine/attacca/internal/core/state"
)

// reportServed reports a request that has been answered.
func (c *call) reportServed() {
	if c.Served == nil {
		return
	}
	var pattern string
	if c.Route != nil {
		pattern = c.Route.Pattern
	}
	c.Served(pattern, c.reply.status, time.Since(c.began))
}

// inTrace returns a request's context, with its caller's span. A malformed traceparent is ignored, as its standard asks.
func inTrace(r *http.Request) context.Context {
	if r.Header["Traceparent"] == nil {
		return r.Context()
	}
	return propagation.TraceContext{}.Extract(r.Context(), propagation.MapCarrier{
		"traceparent": r.Header.Get("Traceparent"), "tracestate": strings.Join(r.Header.Values("Tracestate"), ","),
	})
}

// logger returns the log, with what names the request. Its path holds the id of any run or task.
func (c *call) logger() *slog.Logger {
	logger := c.Logger.With("method", c.request.Method, "path", c.request.URL.Path)
	if trace := state.TraceIn(c.Ctx); trace != nil {
		return logger.With("traceId", trace.ID)
	}
	return logger
}
