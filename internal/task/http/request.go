package http

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

const (
	defaultTimeout   = 3 * time.Second
	maxTimeout       = 30 * 24 * time.Hour
	defaultMediaType = "application/json"
)

// call is a task's input, checked. A timeout of 0 is off.
type call struct {
	method   string
	url      *url.URL
	header   http.Header
	spelling spelling
	body     []byte

	connectTimeout, readTimeout time.Duration
	// accepted are the statuses beside 2xx that are no failure. takesAny is true if something else judges every reply.
	accepted []int
	takesAny bool
}

func (c call) accepts(status int) bool { return status/100 == 2 || slices.Contains(c.accepted, status) }

// option returns a key that may stand in http_request or beside it, or nil.
func option(input any, key string) any {
	value, _ := kind.RequestOption(input, key)
	return value
}

func parseAccepted(input any) (statuses []int, _ error) {
	given := option(input, "acceptStatus")
	if given == nil {
		return nil, nil
	}
	for _, item := range listOf(given) {
		status, ok := jsonv.AsInt(item)
		if !ok || status < 200 || status > 999 {
			return nil, errors.New("acceptStatus must be a list of statuses, such as [404, 409]")
		}
		statuses = append(statuses, int(status))
	}
	return statuses, nil
}

// parseCall names the field at fault but never quotes its value, which may hold a secret.
func parseCall(input any) (c call, err error) {
	if c.accepted, err = parseAccepted(input); err != nil {
		return c, err
	}
	if wrapped, _ := jsonv.Member(input, "http_request"); !jsonv.IsNull(wrapped) {
		input = wrapped
	}
	fields, ok := jsonv.AsObject(input)
	if !ok {
		return c, errors.New("http_request must be an object")
	}
	if c.connectTimeout, err = parseTimeout(fields, "connectionTimeOut"); err != nil {
		return c, err
	}
	if c.readTimeout, err = parseTimeout(fields, "readTimeOut"); err != nil {
		return c, err
	}
	if c.url, err = parseURI(strings.TrimSpace(asText(field(fields, "uri")))); err != nil {
		return c, err
	}
	if c.method = strings.ToUpper(strings.TrimSpace(asText(field(fields, "method")))); c.method == "" {
		return c, errors.New("method is missing")
	}
	if !httpguts.ValidHeaderFieldName(c.method) { // both are tokens
		return c, errors.New("method is not the name of an HTTP method")
	}
	if c.header, c.spelling, err = parseHeaders(fields); err != nil {
		return c, err
	}
	c.body, err = encodeBody(field(fields, "body"), c.header)
	return c, err
}

// field returns nil for a member that is absent.
func field(fields *jsonv.Object, name string) any {
	value, _ := fields.Get(name)
	return jsonv.Open(value)
}

// asText gives a string as it is, nothing for null, and any other value as JSON.
func asText(value any) string {
	if text, ok := jsonv.AsString(value); ok || jsonv.IsNull(value) {
		return text
	}
	return string(jsonv.Encode(value))
}

func parseTimeout(fields *jsonv.Object, name string) (time.Duration, error) {
	value := field(fields, name)
	if value == nil {
		return defaultTimeout, nil
	}
	millis, ok := jsonv.AsInt(value)
	if !ok || millis < 0 {
		return 0, fmt.Errorf("%s must be a whole number of milliseconds, 0 or more", name)
	}
	return time.Duration(min(millis, maxTimeout.Milliseconds())) * time.Millisecond, nil
}

func parseHeaders(fields *jsonv.Object) (http.Header, spelling, error) {
	given := field(fields, "headers")
	headers, ok := jsonv.AsObject(given)
	if !ok && given != nil {
		return nil, nil, errors.New("headers must be an object")
	}
	header, spelt := http.Header{}, spelling{}
	for name, value := range headers.All() {
		if !jsonv.IsNull(value) {
			header.Add(name, strings.Trim(asText(value), " \t\r\n")) // a token that was read from a file ends in a line break
			canonical := http.CanonicalHeaderKey(name)
			spelt[canonical] = cmp.Or(spelt[canonical], name)
		}
	}
	for name, fallback := range map[string]string{
		"Content-Type": mediaTypes(field(fields, "contentType")),
		"Accept":       mediaTypes(field(fields, "accept")),
		"User-Agent":   "attacca",
	} {
		if header[name] == nil {
			header.Set(name, fallback)
		}
	}
	header.Set("Accept-Encoding", acceptEncoding(header))
	return header, spelt, nil
}

// acceptEncoding asks for no coding that cannot be read.
func acceptEncoding(header http.Header) string {
	asked := slices.DeleteFunc(listedIn(header.Get("Accept-Encoding")), func(item string) bool {
		coding, _, _ := strings.Cut(item, ";")
		return !slices.Contains([]string{"gzip", "x-gzip", "deflate", "identity"}, strings.TrimSpace(coding))
	})
	switch {
	case len(asked) > 0:
		return strings.Join(asked, ", ")
	case header["Range"] != nil: // a part of a compressed body cannot be read
		return "identity"
	}
	return "gzip, deflate"
}

// listedIn splits a header's value at its commas, in lower case.
func listedIn(value string) (items []string) {
	for item := range strings.SplitSeq(strings.ToLower(value), ",") {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// listOf gives a list's items, and any other value as the only one.
func listOf(value any) []any {
	if items, ok := jsonv.AsList(value); ok {
		return items
	}
	return []any{value}
}

// mediaTypes renders a string or a list of them as a header's value.
func mediaTypes(value any) string {
	var types []string
	for _, item := range listOf(value) {
		if text := strings.TrimSpace(asText(item)); text != "" {
			types = append(types, text)
		}
	}
	return cmp.Or(strings.Join(types, ", "), defaultMediaType)
}
