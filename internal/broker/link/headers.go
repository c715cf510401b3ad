package link

import (
	"iter"
	"net/url"
	"slices"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/broker"
)

// maxMasked bounds the keys that a message from outside can add to a run.
const maxMasked = 256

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
