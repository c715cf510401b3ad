package api

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/route"
)

// reportServed reports a request that has been answered.
func (c *call) reportServed() {
	served := c.Served
	if c.other != nil {
		served = c.other.Served
	}
	if served == nil {
		return
	}
	var pattern string
	if c.Route != nil {
		pattern = c.Route.Pattern
	}
	served(pattern, c.reply.status, time.Since(c.began))
}

// inTrace returns a request's context, with its caller's span.
func inTrace(r *http.Request) context.Context {
	return route.InTrace(r.Context(), r.Header.Get("Traceparent"), strings.Join(r.Header["Tracestate"], ","))
}

// logger returns the log, with what names the request. Its path holds the id of any run or task.
func (c *call) logger() *slog.Logger {
	logger := c.Logger.With("method", c.request.Method, "path", c.request.URL.Path)
	if c.other != nil {
		logger = logger.With("namespace", c.Namespace)
	}
	if trace := state.TraceIn(c.Ctx); trace != nil {
		return logger.With("traceId", trace.ID)
	}
	return logger
}
