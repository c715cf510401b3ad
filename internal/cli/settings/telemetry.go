package settings

// Telemetry says how much the metrics tell apart, and where spans go.
type Telemetry struct {
	MetricNames  int     `env:"ATTACCA_METRIC_NAMES" default:"200" help:"How many workflows, task types, queues and handlers get series of their own."`
	OTLPEndpoint string  `name:"otlp-endpoint" env:"ATTACCA_OTLP_ENDPOINT" placeholder:"URL" help:"Export a span for each run and task to this OTLP/HTTP collector."`
	TraceRatio   float64 `env:"ATTACCA_TRACE_RATIO" default:"1" help:"The share of the runs without a traceparent that begin a trace, if spans are exported."`
}
