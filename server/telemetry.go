package server

// Telemetry holds the settings of metrics and traces. The zero value serves metrics and exports no spans.
type Telemetry struct {
	// MetricNames bounds the workflows, task types, queues and handlers that get series of their own. It defaults to 200 each.
	MetricNames int
	// OTLPEndpoint is the URL of an OTLP/HTTP collector, which is sent a span for each run and task.
	OTLPEndpoint string
	// TraceRatio is the share, from 0 to 1, of the runs without a traceparent that begin a trace, if spans are exported.
	TraceRatio float64
}
