// Package systask does the input and output of system tasks. It keeps no state
// about a run: it takes a task's resolved input and returns the outcome of one attempt.
package systask

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"go.opentelemetry.io/otel/propagation"

	"github.com/attacca-engine/attacca/internal/jsonv"
	"github.com/attacca-engine/attacca/internal/limit"
	"github.com/attacca-engine/attacca/internal/outbound"
)

const (
	maxRedirects   = 10
	maxReasonRunes = 2000
)

// Result is the outcome of one attempt.
type Result struct {
	Failed bool
	Reason string
	// Output is a compact JSON object.
	Output []byte
}

// HTTPOptions are the limits of HTTP tasks.
type HTTPOptions struct {
	// MaxResponseBytes bounds a reply's body, after decompression.
	MaxResponseBytes int64
	Outbound         outbound.Rules
}

// HTTP runs HTTP tasks. It is safe for concurrent use.
type HTTP struct {
	client           *http.Client
	maxResponseBytes int64
}

// NewHTTP returns a runner with its own connections.
func NewHTTP(options HTTPOptions) *HTTP {
	return &HTTP{
		client:           &http.Client{Transport: newSendOnce(options.Outbound), CheckRedirect: checkRedirect},
		maxResponseBytes: cmp.Or(options.MaxResponseBytes, limit.Defaults.HTTPResponse),
	}
}

// Close drops the idle connections.
func (h *HTTP) Close() { h.client.CloseIdleConnections() }

// Run sends the request that a task's input describes, once, and follows redirects.
// If ctx ends first the result is a failure; a caller that is shutting down should drop it.
func (h *HTTP) Run(ctx context.Context, input any) Result {
	call, err := parseCall(input)
	if err != nil {
		return Result{Failed: true, Reason: "Invalid HTTP task input: " + err.Error(), Output: []byte("{}")}
	}
	if call.request.Header.Get("Traceparent") == "" {
		propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(call.request.Header))
	}
	ctx, watch := watchProgress(ctx, call.connectTimeout, call.readTimeout)
	defer watch.stop()
	output, err := h.send(call.request.WithContext(ctx), watch)
	if err == nil {
		return Result{Output: output}
	}
	// The library's error quotes the URI, which may hold a secret.
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return Result{
		Failed: true,
		Reason: fmt.Sprintf("Failed to invoke HTTP task due to: %.*s", maxReasonRunes, err.Error()),
		Output: jsonv.Encode(jsonv.NewObject("response", err.Error())),
	}
}

func (h *HTTP) send(request *http.Request, watch *progress) ([]byte, error) {
	response, err := h.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := readText(watch.reader(response.Body), response.Header.Get("Content-Type"), h.maxResponseBytes)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: read the reply: %w", status(response), err)
	case response.StatusCode/100 == 2:
		return renderResponse(response, text), nil
	case len(text) == 0:
		return nil, errors.New(status(response))
	default:
		return nil, fmt.Errorf("%s: %s", status(response), text)
	}
}

func checkRedirect(next *http.Request, earlier []*http.Request) error {
	if len(earlier) > maxRedirects {
		return fmt.Errorf("more than %d redirects", maxRedirects)
	}
	if earlier[0].Header.Get("Referer") == "" {
		next.Header.Del("Referer") // it would pass on the URI and any secret in it
	}
	return nil
}
