package telemetry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracegrpc"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
)

const tracesPath = "/v1/traces"

// variable reads one of OpenTelemetry's variables, whose words may be in any case.
func variable(name string) string { return strings.ToLower(strings.TrimSpace(os.Getenv(name))) }

func usesGRPC() bool {
	return cmp.Or(variable("OTEL_EXPORTER_OTLP_TRACES_PROTOCOL"), variable("OTEL_EXPORTER_OTLP_PROTOCOL")) == "grpc"
}

// tracesURL is where spans go, or "" for nowhere. The flag comes before OpenTelemetry's variables.
func (s Settings) tracesURL() (string, error) {
	if s.offline {
		return "", nil
	}
	if s.OTLPEndpoint != "" {
		return collectorURL("--otlp-endpoint", s.OTLPEndpoint, true)
	}
	exporters := strings.FieldsFunc(variable("OTEL_TRACES_EXPORTER"), func(r rune) bool { return r == ',' || r == ' ' })
	named := slices.Contains(exporters, "otlp")
	if variable("OTEL_SDK_DISABLED") == "true" || len(exporters) > 0 && !named {
		return "", nil
	}
	const whole, base = "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "OTEL_EXPORTER_OTLP_ENDPOINT"
	for _, name := range []string{whole, base} {
		if endpoint := strings.TrimSpace(os.Getenv(name)); endpoint != "" {
			return collectorURL(name, endpoint, name == base)
		}
	}
	switch {
	case !named:
		return "", nil
	case usesGRPC():
		return "http://localhost:4317", nil
	}
	return "http://localhost:4318" + tracesPath, nil
}

func collectorURL(setting, text string, isBase bool) (string, error) {
	endpoint, err := url.Parse(text)
	if err != nil || endpoint.Host == "" || endpoint.Scheme != "http" && endpoint.Scheme != "https" {
		return "", errors.New(setting + " must be the URL of an OTLP collector, such as http://127.0.0.1:4318")
	}
	if isBase && !usesGRPC() {
		endpoint.Path = strings.TrimSuffix(strings.TrimRight(endpoint.Path, "/"), tracesPath) + tracesPath
	}
	endpoint.Path = cmp.Or(endpoint.Path, "/")
	return endpoint.String(), nil
}

// newExporter leaves the variables for headers, certificates, compression and the timeout to the library.
func newExporter(ctx context.Context, endpoint string) (sdktrace.SpanExporter, error) {
	if usesGRPC() {
		return otlptracegrpc.New(ctx, otlptracegrpc.WithEndpointURL(endpoint))
	}
	return otlptracehttp.New(ctx, otlptracehttp.WithEndpointURL(endpoint))
}

// sampler says which runs are traced.
type sampler struct {
	ratio float64
	// ownChoice is true if the starter's choice is not followed.
	ownChoice bool
}

// sampler reads OTEL_TRACES_SAMPLER, unless --trace-ratio has been lowered. With an error it returns the default.
func (s Settings) sampler() (sampler, error) {
	fallback, name := sampler{ratio: s.TraceRatio}, variable("OTEL_TRACES_SAMPLER")
	if name == "" || s.TraceRatio != 1 {
		return fallback, nil
	}
	kind, follows := strings.CutPrefix(name, "parentbased_")
	text, known := map[string]string{"always_on": "1", "always_off": "0", "traceidratio": cmp.Or(variable("OTEL_TRACES_SAMPLER_ARG"), "1")}[kind]
	if !known {
		return fallback, fmt.Errorf("OTEL_TRACES_SAMPLER: %q is not supported", name)
	}
	ratio, err := strconv.ParseFloat(text, 64)
	if err != nil || !(ratio >= 0 && ratio <= 1) {
		return fallback, fmt.Errorf("OTEL_TRACES_SAMPLER_ARG must be from 0 to 1, but is %q", text)
	}
	return sampler{ratio, !follows}, nil
}
