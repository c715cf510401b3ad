package state

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"

	"go.opentelemetry.io/otel/trace"
)

// maxTraceState is the length of tracestate that W3C Trace Context asks a vendor to pass on. Every attempt repeats it.
const maxTraceState = 512

// Trace names a span of a distributed trace. Nil is none, and all methods take that. Its JSON is a storage format.
type Trace struct {
	// ID and Span are hexadecimal. Span is empty above the root of a trace that the server began.
	ID      string `json:"id"`
	Span    string `json:"span,omitzero"`
	Sampled bool   `json:"sampled,omitzero"`
	State   string `json:"state,omitzero"`
	// Recorded is true if what lies below has spans of its own. Otherwise it hands this span on unchanged,
	// so that nobody is given a parent which is never exported.
	Recorded bool `json:"recorded,omitzero"`
}

// Span returns the run's own span, of which each reopening has a new one.
func (r *Run) Span() *Trace { return r.Trace.below(r.ID, 0, r.Generation) }

// Span returns the attempt's own span.
func (t *Task) Span() *Trace { return t.Trace.below(t.RunID, t.N, t.Resets) }

// below derives a span's id, so that every node knows it before the span has ended and been exported.
func (t *Trace) below(runID string, attempt, count int) *Trace {
	if t == nil || !t.Recorded {
		return t
	}
	name := binary.BigEndian.AppendUint64(make([]byte, 0, 64), uint64(attempt)<<32|uint64(count))
	sum := sha256.Sum256(append(append(name, t.Span...), runID...))
	child := *t
	child.Span = hex.EncodeToString(sum[:8])
	return &child
}

// TraceID is empty without a trace.
func (t *Trace) TraceID() string {
	if t == nil {
		return ""
	}
	return t.ID
}

// Headers yields the names and values of traceparent and tracestate, as far as there are any.
func (t *Trace) Headers(yield func(name, value string) bool) {
	if t == nil {
		return
	}
	flags := "-00"
	if t.Sampled {
		flags = "-01"
	}
	if yield("traceparent", "00-"+t.ID+"-"+t.Span+flags) && t.State != "" {
		yield("tracestate", t.State)
	}
}

// TraceIn returns the span that a context holds.
func TraceIn(ctx context.Context) *Trace {
	span := trace.SpanContextFromContext(ctx)
	if !span.IsValid() {
		return nil
	}
	t := &Trace{ID: span.TraceID().String(), Span: span.SpanID().String(), Sampled: span.IsSampled()}
	if state := span.TraceState().String(); len(state) <= maxTraceState {
		t.State = state
	}
	return t
}

// Into returns a context that holds the span.
func (t *Trace) Into(ctx context.Context) context.Context {
	if t == nil {
		return ctx
	}
	return trace.ContextWithRemoteSpanContext(ctx, t.SpanContext())
}

// SpanContext returns a span that is not nil as OpenTelemetry has it.
func (t *Trace) SpanContext() trace.SpanContext {
	// These were checked when they came in. An empty Span leaves the context invalid, as above a root.
	var config trace.SpanContextConfig
	config.TraceID, _ = trace.TraceIDFromHex(t.ID)
	config.SpanID, _ = trace.SpanIDFromHex(t.Span)
	config.TraceState, _ = trace.ParseTraceState(t.State)
	config.TraceFlags = config.TraceFlags.WithSampled(t.Sampled)
	return trace.NewSpanContext(config)
}
