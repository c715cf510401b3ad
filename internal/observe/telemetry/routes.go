package telemetry

import (
	"log/slog"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/attacca-engine/attacca/internal/route"
)

// Routes returns the routes of the metrics.
func (t *Telemetry) Routes() []route.Route {
	metrics := promhttp.HandlerFor(t.registry, promhttp.HandlerOpts{
		MaxRequestsInFlight: maxScrapes, ErrorHandling: promhttp.ContinueOnError, ErrorLog: slog.NewLogLogger(t.logger.Handler(), slog.LevelWarn),
	})
	everywhere := route.Access{Role: route.Viewer.Role, Traits: route.Viewer.Traits | route.SpansServer}
	return []route.Route{
		route.Delegates("GET /metrics", everywhere, "Get this node's metrics, for Prometheus", metrics),
		route.Delegates("GET /actuator/prometheus", everywhere, "The same as /metrics", metrics),
	}
}
