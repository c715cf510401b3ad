// Package http does the input and output of system tasks. It keeps no state
// about a run: it takes a task's resolved input and returns the outcome of one attempt.
package http

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"go.opentelemetry.io/otel/propagation"

	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task/outbound"
)

const maxReasonRunes = 2000

// Result is the outcome of one attempt.
type Result struct {
	Failed bool
	Reason string
	// Output is a compact JSON object.
	Output []byte
	// Release, unless nil, must be called once Output is stored. Other calls wait for the memory that it holds.
	Release func()
}

// HTTPOptions are the limits of HTTP tasks.
type HTTPOptions struct {
	// MaxResponseBytes bounds a reply's body, after decompression.
	MaxResponseBytes int64
	Outbound         outbound.Rules
}

// HTTP runs HTTP tasks. It is safe for concurrent use.
type HTTP struct {
	transport *sendOnce
	budget    budget
}

// NewHTTP returns a runner with its own connections.
func NewHTTP(options HTTPOptions) *HTTP {
	return &HTTP{newSendOnce(options.Outbound, outbound.MaxCalls()), newBudget(cmp.Or(options.MaxResponseBytes, limit.Defaults.HTTPResponse))}
}

// Close drops the idle connections.
func (h *HTTP) Close() { h.transport.CloseIdleConnections() }

// Run sends the request that a task's input describes, and follows redirects.
// If ctx ends first the result is a failure; a caller that is shutting down should drop it.
func (h *HTTP) Run(ctx context.Context, input any) Result {
	call, err := parseCall(input)
	if err != nil {
		return Result{Failed: true, Reason: "Invalid HTTP task input: " + err.Error(), Output: []byte("{}")}
	}
	if call.header.Get("Traceparent") == "" {
		propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(call.header))
	}
	ctx, watch := watchProgress(ctx, call.connectTimeout, call.readTimeout)
	defer watch.stop()
	r, err := (&exchange{call: call, transport: h.transport, watch: watch}).run(ctx)
	if err != nil {
		return failure(err.Error(), nil)
	}
	defer r.Body.Close()
	text, release, err := h.read(ctx, r, watch)
	switch {
	case err != nil:
		return failure(fmt.Sprintf("%s: read the reply: %v", status(r.Response), cmp.Or(context.Cause(ctx), err)), release)
	case r.StatusCode/100 == 2:
		return Result{Output: r.render(text), Release: release}
	case len(text) == 0:
		return failure(status(r.Response), release)
	}
	return failure(status(r.Response)+": "+string(text), release)
}

func (h *HTTP) read(ctx context.Context, r reply, watch *progress) (text []byte, release func(), err error) {
	body, err := decompress(watch.reader(r.Body), r.Header)
	if err != nil {
		return nil, nil, err
	}
	if text, release, err = h.budget.read(ctx, body, watch); err == nil {
		text, err = asUTF8(text, r.Header.Get("Content-Type"))
	}
	return text, release, err
}

func failure(text string, release func()) Result {
	reason := fmt.Sprintf("Failed to invoke HTTP task due to: %.*s", maxReasonRunes, text)
	return Result{Failed: true, Reason: strings.ToValidUTF8(reason, "\uFFFD"), Output: jsonv.Encode(jsonv.NewObject("response", text)), Release: release}
}
