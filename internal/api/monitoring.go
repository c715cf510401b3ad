package api

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"go.opentelemetry.io/otel/propagation"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/service"
)

// lastMillis is the end of the year 9999.
const lastMillis = 253_402_300_799_999

var statsParams = query(number("from", 0, 0, lastMillis), number("to", 0, 0, lastMillis), count("stepSeconds", 0), text("workflowName"))

func getStats(c *call) error {
	millis := func(name string) *int64 {
		if !c.param(name).given {
			return nil
		}
		return new(c.param(name).number)
	}
	return c.sendJSON(c.Stats.Stats(c.ctx, service.StatsQuery{
		From: millis("from"), To: millis("to"), StepSeconds: c.number("stepSeconds"), Workflow: c.text("workflowName"),
	}))
}

func getMetrics(c *call) error {
	c.replied = http.StatusOK
	c.Metrics.ServeHTTP(c.writer, c.request)
	return nil
}

// count reports a request that has been answered.
func (c *call) count() {
	if c.Served == nil {
		return
	}
	var pattern string
	if c.route != nil {
		pattern = c.route.pattern
	}
	c.Served(pattern, c.replied, time.Since(c.began))
}

// inTrace returns a request's context, with its caller's place in a trace. A malformed traceparent is ignored, as its standard asks.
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
	if trace := state.TraceIn(c.ctx); trace != nil {
		return logger.With("traceId", trace.ID)
	}
	return logger
}
