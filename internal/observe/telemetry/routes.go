package telemetry

import (
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/attacca-engine/attacca/internal/route"
)

// Routes returns the routes of the metrics.
func (t *Telemetry) Routes() []route.Route {
	options := promhttp.HandlerOpts{
		MaxRequestsInFlight: maxScrapes, ErrorHandling: promhttp.ContinueOnError, ErrorLog: slog.NewLogLogger(t.logger.Handler(), slog.LevelWarn),
	}
	metrics := promhttp.HandlerFor(t.registry, options)
	actuator := metrics
	if t.conductor != nil {
		actuator = promhttp.HandlerFor(prometheus.Gatherers{t.registry, t.conductor}, options)
	}
	everywhere := route.Access{Role: route.Viewer.Role, Traits: route.Viewer.Traits | route.SpansServer}
	return []route.Route{
		route.Delegates("GET /metrics", everywhere, "Get this node's metrics, for Prometheus", metrics),
		route.Delegates("GET /actuator/prometheus", everywhere, "The same as /metrics, and with --conductor-metrics also Conductor's series", actuator),
	}
}
