// Package http has the calls of HTTP and HTTP_POLL tasks.
package http

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"go.opentelemetry.io/otel/propagation"

	"github.com/attacca-engine/attacca/internal/base/limit"
	"github.com/attacca-engine/attacca/internal/core/render"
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
	if request.Says("atMostOnce") && request.Interrupted() {
		return task.Result{Failed: true, Terminal: true, InDoubt: true, Reason: "The request was interrupted and may have had its effect, so it is not sent again"}
	}
	a := h.send(ctx, call)
	if a.err != nil || !call.accepts(a.StatusCode) {
		return a.failure(request)
	}
	return task.Result{Output: a.output(request), Release: a.release}
}

// answer is a reply that has been read, or else an error.
type answer struct {
	reply
	text    []byte
	release func()
	err     error
	// inDoubt is true if the server may have acted, although there is an error.
	inDoubt bool
}

func (h *Call) send(ctx context.Context, call call) (a answer) {
	if call.header.Get("Traceparent") == "" {
		propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(call.header))
	}
	ctx, watch := watchProgress(ctx, call.connectTimeout, call.readTimeout)
	defer watch.stop()
	if a.reply, a.err = (&exchange{call: call, transport: h.transport, watch: watch}).run(ctx); a.err != nil {
		a.inDoubt = watch.connected.Load()
		return a
	}
	defer a.Body.Close()
	if a.text, a.release, a.err = h.read(ctx, a.reply, watch); a.err != nil {
		a.err, a.inDoubt = fmt.Errorf("%s: read the reply: %w", status(a.Response), cmp.Or(context.Cause(ctx), a.err)), call.accepts(a.StatusCode)
	}
	return a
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

// isError reports whether a reply is of the kind that may quote the request, with its secrets.
func (a answer) isError() bool { return a.StatusCode >= 400 }

func (a answer) output(request task.Request) []byte {
	if !a.isError() {
		return a.render(a.text)
	}
	for _, values := range a.Header {
		for i, value := range values {
			values[i] = request.Redact(value)
		}
	}
	return a.render([]byte(outbound.RedactReply(a.text, request.Redact)))
}

// redactor also hides the reply's own masked fields, which no mask can reach once the reply is part of a text.
func (a answer) redactor(request task.Request) func(string) string {
	if len(request.Task.Masked) == 0 {
		return request.Redact
	}
	body, _ := jsonv.Decode(a.text) // what is not JSON has no fields
	own := render.Revealed{Input: body, Masked: request.Task.Masked}
	return func(text string) string { return own.Redact(request.Redact(text)) }
}

func (a answer) failure(request task.Request) task.Result {
	var text string
	switch {
	case a.err != nil:
		text = a.err.Error()
	case len(a.text) == 0:
		text = status(a.Response)
	default:
		text = status(a.Response) + ": " + outbound.RedactReply(a.text, a.redactor(request))
	}
	reason := fmt.Sprintf("Failed to invoke HTTP task due to: %.*s", maxReasonRunes, text)
	output := jsonv.Encode(jsonv.NewObject("response", request.Redact(text)))
	return task.Result{Failed: true, InDoubt: a.inDoubt, Reason: strings.ToValidUTF8(reason, "\uFFFD"), Output: output, Release: a.release}
}
