package link

import (
	"context"
	"iter"
	"net/url"
	"slices"
	"strconv"
	"unicode/utf8"

	"go.opentelemetry.io/otel/propagation"

	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/core/state"
)

const (
	// IDHeader carries the id of a message that Attacca sent, so that one sent twice takes effect once.
	IDHeader = "attacca-message-id"
	// DepthHeader carries broker.Message.Depth.
	DepthHeader = "attacca-depth"
	// MaskedHeader carries broker.Message.Masked.
	MaskedHeader = "attacca-masked"

	// maxMasked bounds the keys that a message from outside can add to a run.
	maxMasked = 256
)

// TraceHeaders are the headers of W3C Trace Context.
var TraceHeaders = propagation.TraceContext{}.Fields()

// Headers yields a message's optional headers: its trace and its masked keys.
func Headers(message broker.Message) iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		keys := url.Values{"key": message.Masked}
		if len(message.Masked) == 0 || yield(MaskedHeader, keys.Encode()) {
			message.Trace.Headers(yield)
		}
	}
}

// Masked reads a MaskedHeader.
func Masked(header string) []string {
	values, _ := url.ParseQuery(header) // what can be read of it still counts
	keys := slices.DeleteFunc(values["key"], func(key string) bool { return !utf8.ValidString(key) })
	return keys[:min(len(keys), maxMasked)]
}

// Depth reads a DepthHeader. Anything but a count is 0.
func Depth(header string) int {
	depth, err := strconv.ParseUint(header, 10, 30)
	if err != nil {
		return 0
	}
	return int(depth)
}

// Trace reads the sender's span. It is nil if the headers are absent or malformed.
func Trace(header func(name string) string) *state.Trace {
	headers := propagation.MapCarrier{}
	for _, name := range TraceHeaders {
		headers[name] = header(name)
	}
	return state.TraceIn(propagation.TraceContext{}.Extract(context.Background(), headers))
}

// Inbound returns a received message, with what its optional headers say.
func Inbound(id string, body []byte, header func(name string) string) broker.Message {
	return broker.Message{ID: id, Body: body, Depth: Depth(header(DepthHeader)), Trace: Trace(header), Masked: Masked(header(MaskedHeader))}
}
