// Package telemetry turns what a node commits into Prometheus metrics, OpenTelemetry spans and lines of log.
//
// It watches the store rather than the decider, whose decisions may be made twice or thrown away. Each fact is
// therefore reported at most once, by the node that committed it, and only after it is on disk.
package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

const (
	// DefaultMetricNames is the default of Settings.MetricNames.
	DefaultMetricNames = 200
	// maxScrapes keeps scrapes, which read the store, from taking the connections that searches need.
	maxScrapes = 4
)

// Settings declares those of metrics and traces, as server.Config describes.
type Settings struct {
	MetricNames      int     `env:"ATTACCA_METRIC_NAMES" default:"200" help:"How many workflows, task types, queues and handlers get series of their own."`
	ConductorMetrics bool    `env:"ATTACCA_CONDUCTOR_METRICS" help:"Also serve Conductor's main series, under its names, at /actuator/prometheus."`
	OTLPEndpoint     string  `name:"otlp-endpoint" env:"ATTACCA_OTLP_ENDPOINT" placeholder:"URL" help:"Export a span for each run and task to this OTLP/HTTP collector."`
	TraceRatio       float64 `env:"ATTACCA_TRACE_RATIO" default:"1" help:"The share of the runs without a traceparent that begin a trace, if spans are exported."`

	offline bool
}

// WithoutExport returns settings under which no span is sent, whatever OpenTelemetry's variables say.
func (s Settings) WithoutExport() Settings {
	s.offline = true
	return s
}

// Check refuses settings that cannot work.
func (s Settings) Check() error {
	if s.MetricNames < 0 {
		return fmt.Errorf("--metric-names must not be negative, but is %d", s.MetricNames)
	}
	if !(s.TraceRatio >= 0 && s.TraceRatio <= 1) {
		return fmt.Errorf("--trace-ratio must be from 0 to 1, but is %v", s.TraceRatio)
	}
	if s.OTLPEndpoint == "" {
		return nil
	}
	_, err := s.tracesURL()
	return err
}

// Telemetry is one node's. It is safe for concurrent use.
type Telemetry struct {
	registry *prometheus.Registry
	// conductor has the series under Conductor's names. It is nil unless they are asked for.
	conductor *prometheus.Registry
	// requestDuration is the node's, since it has many series for each route.
	requestDuration *prometheus.HistogramVec
	signIns         *prometheus.CounterVec
	namespaces      namespaces
	names           int
	logger          *slog.Logger
	// spans is nil unless they are exported.
	spans *spans
}

// New returns a Telemetry, which must be closed.
func New(ctx context.Context, settings Settings, version string, logger *slog.Logger) (t *Telemetry, err error) {
	t = &Telemetry{registry: prometheus.NewRegistry(), names: cmp.Or(settings.MetricNames, DefaultMetricNames), logger: logger}
	t.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}), &t.namespaces)
	if settings.ConductorMetrics {
		t.conductor = prometheus.NewRegistry()
		t.conductor.MustRegister(conductorNames{&t.namespaces})
	}
	factory := promauto.With(t.registry)
	factory.NewGauge(prometheus.GaugeOpts{
		Namespace: prefix, Name: "build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version},
	}).Set(1)
	t.requestDuration = factory.NewHistogramVec(prometheus.HistogramOpts{
		Namespace: prefix, Name: "http_request_duration_seconds", Help: "The time of a request, with any long poll.", Buckets: serverBuckets,
	}, []string{"route"})
	t.signIns = factory.NewCounterVec(prometheus.CounterOpts{
		Namespace: prefix, Name: "sign_ins_total", Help: "Tokens and sessions that were asked for, and wrong credentials on any route.",
	}, []string{"method", "result"})
	t.signIns.WithLabelValues("key", "refused") // so that rate() sees the first
	t.spans, err = newSpans(ctx, settings, version, logger)
	return t, err
}

// SignedIn counts a sign-in that was tried.
func (t *Telemetry) SignedIn(method, result string) { t.signIns.WithLabelValues(method, result).Inc() }

// Close sends the spans that are waiting, for a few seconds at most.
func (t *Telemetry) Close() {
	if t.spans != nil {
		t.spans.close()
	}
}
