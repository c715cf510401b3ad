package validate

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"

	"golang.org/x/net/http/httpguts"

	"github.com/attacca-engine/attacca/internal/lang/eventname"
	"github.com/attacca-engine/attacca/model"
)

// A start request's callbacks stay in its run's header, which must be small.
const (
	maxCallbacks     = 20
	maxCallbackBytes = 8 << 10
)

func (r *report) callbacks(at *path, callbacks []model.Callback) {
	if len(callbacks) > maxCallbacks {
		r.add(at, "lists %d callbacks, and the limit is %d", len(callbacks), maxCallbacks)
		return
	}
	for i, callback := range callbacks {
		r.callback(at.index(i), callback)
	}
}

func (r *report) callback(at *path, callback model.Callback) {
	provider, destination := eventname.Split(callback.Sink)
	switch {
	case (callback.URL == "") == (callback.Sink == ""):
		r.add(at, "either a url or a sink is needed, and not both")
	case callback.URL != "" && !IsWebURL(withStandIns(callback.URL)):
		r.add(at.field("url"), "must be an http or https URL")
	case callback.Sink != "" && (destination == "" || provider != eventname.Internal && !slices.Contains(eventname.Brokers, provider)):
		r.addValue(at.field("sink"), callback.Sink, "must be a whole event name, such as conductor:orders:ended or kafka:orders")
	}
	r.name(at.field("sink"), callback.Sink)
	for i, status := range callback.On {
		if !status.Terminal() {
			r.addValue(at.field("on").index(i), string(status), "must be an ending: COMPLETED, FAILED, TIMED_OUT or TERMINATED")
		}
	}
	size := len(callback.URL) + len(callback.On)*len(model.WorkflowTerminated)
	for _, name := range slices.Sorted(maps.Keys(callback.Headers)) {
		size += len(name) + len(callback.Headers[name])
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(callback.Headers[name]) {
			r.add(at.field("headers").field(name), "is not a valid HTTP header")
		}
	}
	if size > maxCallbackBytes {
		r.add(at, "holds %d bytes, and the limit is %d", size, maxCallbackBytes)
	}
}

var secretExpression = regexp.MustCompile(`\$\{workflow\.secrets\.[^{}]+\}`)

// withStandIns gives a URL that is valid if some values of its secrets make it so. A secret at the start brings the scheme.
func withStandIns(text string) string {
	if at := secretExpression.FindStringIndex(text); at != nil && at[0] == 0 {
		text = "https://" + text
	}
	return secretExpression.ReplaceAllString(text, "1")
}

// IsWebURL reports whether text is an absolute http or https URL, with a host and a port that can exist.
func IsWebURL(text string) bool {
	parsed, err := url.Parse(text)
	if err != nil {
		return false
	}
	_, err = strconv.ParseUint(cmp.Or(parsed.Port(), "80"), 10, 16)
	return err == nil && parsed.Hostname() != "" && (parsed.Scheme == "http" || parsed.Scheme == "https")
}
