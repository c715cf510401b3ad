// Package http is the call of HTTP tasks.
package http

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"go.opentelemetry.io/otel/propagation"

	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/outbound"
)

const maxReasonRunes = 2000

// Options are the limits of HTTP tasks.
type Options struct {
	// MaxResponseBytes bounds a reply's body, after decompression.
	MaxResponseBytes int64
	Outbound         outbound.Rules
}

// Call implements task.Call.
type Call struct {
	transport *sendOnce
	budget    budget
}

// New returns a Call with its own connections.
func New(options Options) *Call {
	return &Call{newSendOnce(options.Outbound, outbound.MaxCalls()), newBudget(cmp.Or(options.MaxResponseBytes, limit.Defaults.HTTPResponse))}
}

// Close drops the idle connections.
func (h *Call) Close() { h.transport.CloseIdleConnections() }

// Run sends the request that a task's input describes, and follows redirects.
func (h *Call) Run(ctx context.Context, request task.Request) task.Result {
	call, err := parseCall(request.Input)
	if err != nil {
		return task.Result{Failed: true, Reason: "Invalid HTTP task input: " + err.Error(), Output: []byte("{}")}
	}
	if call.header.Get("Traceparent") == "" {
		propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(call.header))
	}
	ctx, watch := watchProgress(ctx, call.connectTimeout, call.readTimeout)
	defer watch.stop()
	r, err := (&exchange{call: call, transport: h.transport, watch: watch}).run(ctx)
	if err != nil {
		result := failure(request, err.Error(), nil)
		result.InDoubt = watch.connected.Load()
		return result
	}
	defer r.Body.Close()
	text, release, err := h.read(ctx, r, watch)
	switch {
	case err != nil:
		result := failure(request, fmt.Sprintf("%s: read the reply: %v", status(r.Response), cmp.Or(context.Cause(ctx), err)), release)
		result.InDoubt = r.StatusCode/100 == 2
		return result
	case r.StatusCode/100 == 2:
		return task.Result{Output: r.render(text), Release: release}
	case len(text) == 0:
		return failure(request, status(r.Response), release)
	}
	return failure(request, status(r.Response)+": "+string(text), release)
}

func (h *Call) read(ctx context.Context, r reply, watch *progress) (text []byte, release func(), err error) {
	body, err := decompress(watch.reader(r.Body), r.Header)
	if err != nil {
		return nil, nil, err
	}
	if text, release, err = h.budget.read(ctx, body, watch); err == nil {
		text, err = asUTF8(text, r.Header.Get("Content-Type"))
	}
	return text, release, err
}

func failure(request task.Request, text string, release func()) task.Result {
	reason := fmt.Sprintf("Failed to invoke HTTP task due to: %.*s", maxReasonRunes, text)
	output := jsonv.Encode(jsonv.NewObject("response", request.Redact(text)))
	return task.Result{Failed: true, Reason: strings.ToValidUTF8(reason, "\uFFFD"), Output: output, Release: release}
}
