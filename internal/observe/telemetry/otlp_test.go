package telemetry

import (
	"bytes"
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	collector "go.opentelemetry.io/proto/otlp/collector/trace/v1"
	"google.golang.org/grpc"

	"github.com/attacca-engine/attacca/internal/core/state"
)

func setVariables(t *testing.T, pairs string) {
	for pair := range strings.FieldsSeq(pairs) {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv("OTEL_"+name, value)
	}
}

func TestWhereSpansGo(t *testing.T) {
	const base = "EXPORTER_OTLP_ENDPOINT=http://base/otlp/ "
	for _, c := range []struct{ flag, variables, want string }{
		{"", "", ""},
		{"http://flag", base, "http://flag/v1/traces"},
		{"https://flag/otlp", "", "https://flag/otlp/v1/traces"},
		{"http://flag/v1/traces", "", "http://flag/v1/traces"},
		{"", base, "http://base/otlp/v1/traces"},
		{"", base + "EXPORTER_OTLP_TRACES_ENDPOINT=http://whole/spans", "http://whole/spans"},
		{"", base + "SDK_DISABLED=TRUE", ""},
		{"", base + "TRACES_EXPORTER=none", ""},
		{"", "TRACES_EXPORTER=console,otlp", "http://localhost:4318/v1/traces"},
	} {
		t.Run(c.variables, func(t *testing.T) {
			setVariables(t, c.variables)
			if got, err := (Settings{OTLPEndpoint: c.flag}).tracesURL(); got != c.want || err != nil {
				t.Errorf("with %q: %q, %v", c.flag, got, err)
			}
		})
	}
}

func TestSamplers(t *testing.T) {
	// Whether a run is recorded with no starter, with one that samples, and with one that does not.
	for variables, want := range map[string][3]bool{
		"": {true, true, false}, "TRACES_SAMPLER=always_on": {true, true, true}, "TRACES_SAMPLER=always_off": {},
		"TRACES_SAMPLER=parentbased_traceidratio TRACES_SAMPLER_ARG=0": {false, true, false}, "TRACES_SAMPLER=xray": {true, true, false},
	} {
		t.Run(variables, func(t *testing.T) {
			setVariables(t, variables)
			sampler, _ := Settings{TraceRatio: 1}.sampler()
			id := strings.Repeat("a", 32)
			for i, starter := range []*state.Trace{nil, {ID: id, Sampled: true}, {ID: id}} {
				if place := (&spans{sampler: sampler}).traceOf(starter); (place != nil && place.Recorded) != want[i] {
					t.Errorf("from %+v: %+v", starter, place)
				}
			}
		})
	}
}

// exportOne sends a span by the variables alone, and returns the log.
func exportOne(t *testing.T, variables string) string {
	setVariables(t, variables)
	var log bytes.Buffer
	settings := Settings{TraceRatio: 1}
	if err := settings.Check(); err != nil {
		t.Fatal(err)
	}
	telemetry, err := New(t.Context(), settings, "v", slog.New(slog.NewTextHandler(&log, nil)))
	if err != nil {
		t.Fatal(err)
	}
	if s := telemetry.spans; s != nil {
		s.ofRun("default", &state.Run{RunDetail: state.RunDetail{Trace: s.traceOf(nil)}})
		if err := s.provider.ForceFlush(t.Context()); err != nil {
			t.Error(err)
		}
	}
	telemetry.Close()
	return log.String()
}

func TestMalformedVariablesOnlyWarn(t *testing.T) {
	seen := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { seen <- r.URL.Path + " " + r.Header.Get("Key") }))
	defer server.Close()
	log := exportOne(t, "EXPORTER_OTLP_ENDPOINT="+server.URL+"/a EXPORTER_OTLP_HEADERS=key=k RESOURCE_ATTRIBUTES=team=a,")
	if len(seen) == 0 || <-seen != "/a/v1/traces k" || !strings.Contains(log, "OTEL_RESOURCE_ATTRIBUTES") {
		t.Errorf("no export as wanted, or no warning: %s", log)
	}
	if log := exportOne(t, "EXPORTER_OTLP_ENDPOINT=collector"); !strings.Contains(log, "OTEL_EXPORTER_OTLP_ENDPOINT must be") {
		t.Errorf("the log is %q", log)
	}
}

type countingCollector struct {
	collector.UnimplementedTraceServiceServer
	exports atomic.Int32
}

func (c *countingCollector) Export(context.Context, *collector.ExportTraceServiceRequest) (*collector.ExportTraceServiceResponse, error) {
	c.exports.Add(1)
	return new(collector.ExportTraceServiceResponse), nil
}

func TestGRPC(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server, counter := grpc.NewServer(), new(countingCollector)
	collector.RegisterTraceServiceServer(server, counter)
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	if log := exportOne(t, "EXPORTER_OTLP_PROTOCOL=grpc EXPORTER_OTLP_ENDPOINT=http://"+listener.Addr().String()); counter.exports.Load() != 1 {
		t.Errorf("%d exports: %s", counter.exports.Load(), log)
	}
}
