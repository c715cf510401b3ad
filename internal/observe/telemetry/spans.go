package telemetry

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strings"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

const (
	// maxWaitingSpans holds the burst of a wide fork. Past it spans are dropped: a slow collector never delays a run.
	maxWaitingSpans = 32768
	flushTimeout    = 5 * time.Second
)

// spans exports a span for each run and attempt once it has ended, with the times that were stored.
// Nothing is held in memory meanwhile, so a span may begin on one node, outlive it, and end on another.
type spans struct {
	provider *sdktrace.TracerProvider
	tracer   trace.Tracer
	sampler
}

// newSpans returns nil if there is no collector. OpenTelemetry's variables are often set for a whole machine,
// so one that is malformed is passed over with a warning.
func newSpans(ctx context.Context, settings Settings, version string, logger *slog.Logger) (*spans, error) {
	warn := func(err error) {
		if err != nil {
			logger.Warn("a variable of OpenTelemetry is passed over", "error", err)
		}
	}
	endpoint, err := settings.tracesURL()
	if warn(err); endpoint == "" {
		return nil, nil
	}
	sampler, err := settings.sampler()
	warn(err)
	service, err := resource.New(ctx, resource.WithHost(),
		resource.WithAttributes(attribute.String("service.name", "attacca"), attribute.String("service.version", version)), resource.WithFromEnv())
	if err != nil {
		warn(fmt.Errorf("part of OTEL_RESOURCE_ATTRIBUTES: %w", err))
	}
	exporter, err := newExporter(ctx, endpoint)
	if err != nil {
		return nil, fmt.Errorf("set up the export of spans: %w", err)
	}
	var batching []sdktrace.BatchSpanProcessorOption
	if variable("OTEL_BSP_MAX_QUEUE_SIZE") == "" {
		batching = append(batching, sdktrace.WithMaxQueueSize(maxWaitingSpans))
	}
	provider := sdktrace.NewTracerProvider(sdktrace.WithBatcher(loggedExporter{exporter, logger}, batching...),
		sdktrace.WithResource(service), sdktrace.WithIDGenerator(givenIDs{}), sdktrace.WithSampler(sdktrace.AlwaysSample()))
	return &spans{provider, provider.Tracer("attacca"), sampler}, nil
}

func (s *spans) close() {
	ctx, cancel := context.WithTimeout(context.Background(), flushTimeout)
	defer cancel()
	_ = s.provider.Shutdown(ctx) // the exporter logs what it could not send
}

// traceOf returns the trace of a new run. By default it follows the starter's choice of whether to sample.
func (s *spans) traceOf(starter *state.Trace) *state.Trace {
	switch {
	case starter != nil:
		own := *starter
		if s.ownChoice {
			choice := sdktrace.TraceIDRatioBased(s.ratio).ShouldSample(sdktrace.SamplingParameters{TraceID: traceID(own.ID)})
			own.Sampled = choice.Decision == sdktrace.RecordAndSample
		}
		own.Recorded = own.Sampled
		return &own
	case rand.Float64() < s.ratio:
		return &state.Trace{ID: fmt.Sprintf("%016x%016x", rand.Uint64()|1, rand.Uint64()), Sampled: true, Recorded: true}
	}
	return nil
}

func traceID(hex string) trace.TraceID {
	id, _ := trace.TraceIDFromHex(hex) // it was checked when it came
	return id
}

// ended is a span in full.
type ended struct {
	name        string
	parent, own *state.Trace
	start, end  int64
	failed      bool
	reason      string
}

func (s *spans) ofRun(namespace string, run *state.Run) {
	if run.Trace == nil || !run.Trace.Recorded {
		return
	}
	s.export(ended{
		name: "workflow " + run.Name, parent: run.Trace, own: run.Span(),
		start: max(run.StartTime, run.LastRetried), end: run.EndTime, failed: runFailed(run), reason: run.Reason,
	},
		attribute.String("attacca.namespace", namespace),
		attribute.String("attacca.workflow.id", run.ID), attribute.String("attacca.workflow.name", run.Name),
		attribute.Int("attacca.workflow.version", run.Version), attribute.String("attacca.correlation_id", run.CorrelationID),
		attribute.String("attacca.status", string(run.Status)))
}

func (s *spans) ofTask(namespace string, task *state.Task) {
	if task.Trace == nil || !task.Trace.Recorded {
		return
	}
	s.export(ended{
		name: "task " + task.DefName, parent: task.Trace, own: task.Span(),
		start: cmp.Or(task.ScheduledTime, task.UpdateTime), end: task.EndTime,
		failed: !task.Status.Successful() && task.Status != model.TaskCanceled, reason: task.Reason,
	},
		attribute.String("attacca.namespace", namespace),
		attribute.String("attacca.workflow.id", task.RunID), attribute.String("attacca.workflow.name", task.Workflow),
		attribute.String("attacca.task.id", task.ID()), attribute.String("attacca.task.type", task.Type),
		attribute.String("attacca.task.ref", task.Name()), attribute.Int("attacca.task.retry_count", task.RetryCount),
		attribute.Int64("attacca.task.wait_ms", max(task.StartTime-task.ScheduledTime, 0)),
		attribute.String("attacca.worker.id", task.WorkerID), attribute.String("attacca.status", string(task.Status)))
}

func (s *spans) export(e ended, attributes ...attribute.KeyValue) {
	for i, each := range attributes {
		if each.Value.Type() == attribute.STRING { // protobuf refuses a whole batch for one bad text
			attributes[i] = each.Key.String(strings.ToValidUTF8(each.Value.AsString(), "\uFFFD"))
		}
	}
	ctx := context.WithValue(e.parent.Into(context.Background()), givenIDs{}, e.own.SpanContext())
	_, span := s.tracer.Start(ctx, e.name, trace.WithTimestamp(time.UnixMilli(e.start)), trace.WithAttributes(attributes...))
	if e.failed {
		span.SetStatus(codes.Error, strings.ToValidUTF8(shorten(e.reason), "\uFFFD"))
	}
	span.End(trace.WithTimestamp(time.UnixMilli(max(e.end, e.start))))
}

// givenIDs gives a span the ids that its context holds under this key, since its children have been told them already.
type givenIDs struct{}

func (key givenIDs) NewIDs(ctx context.Context) (trace.TraceID, trace.SpanID) {
	given := ctx.Value(key).(trace.SpanContext)
	return given.TraceID(), given.SpanID()
}

func (key givenIDs) NewSpanID(ctx context.Context, _ trace.TraceID) trace.SpanID {
	_, id := key.NewIDs(ctx)
	return id
}

// loggedExporter keeps failures in the node's log. The SDK's own handler is global, and belongs to the program.
type loggedExporter struct {
	sdktrace.SpanExporter
	logger *slog.Logger
}

func (e loggedExporter) ExportSpans(ctx context.Context, spans []sdktrace.ReadOnlySpan) error {
	if err := e.SpanExporter.ExportSpans(ctx, spans); err != nil {
		e.logger.Warn("spans could not be exported", "spans", len(spans), "error", err)
	}
	return nil
}
