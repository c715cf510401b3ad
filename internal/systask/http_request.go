package systask

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/jsonv"
)

const (
	defaultTimeout   = 3 * time.Second
	maxTimeout       = 30 * 24 * time.Hour
	defaultMediaType = "application/json"
)

// call is a task's input, checked. A timeout of 0 is off.
type call struct {
	request                     *http.Request
	connectTimeout, readTimeout time.Duration
}

// parseCall names the field at fault but never quotes its value, which may hold a secret.
func parseCall(input any) (c call, err error) {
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
	c.request, err = parseRequest(fields)
	return c, err
}

func parseRequest(fields *jsonv.Object) (*http.Request, error) {
	uri, err := parseURI(strings.TrimSpace(asText(field(fields, "uri"))))
	if err != nil {
		return nil, err
	}
	method := strings.ToUpper(strings.TrimSpace(asText(field(fields, "method"))))
	if method == "" {
		return nil, errors.New("method is missing")
	}
	header, err := parseHeaders(fields)
	if err != nil {
		return nil, err
	}
	body, err := encodeBody(field(fields, "body"), header.Get("Content-Type"))
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequest(method, uri, bytes.NewReader(body))
	if err != nil {
		return nil, errors.New("method is not the name of an HTTP method")
	}
	request.Header = header
	if host := header.Get("Host"); host != "" {
		request.Host = host
	}
	return request, nil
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

var (
	uriOrigin = regexp.MustCompile(`^(?i)https?://[^/?#]+`)
	// An escape, to be kept, or one character that a URI cannot hold.
	uriSuspect = regexp.MustCompile(`%[0-9A-Fa-f]{2}|[^A-Za-z0-9\-._~:/?#\[\]@!$&'()*+,;=]`)
)

func parseURI(uri string) (string, error) {
	if uri == "" {
		return "", errors.New("uri is missing")
	}
	origin := uriOrigin.FindString(uri)
	if parsed, err := url.Parse(origin); err != nil || parsed.Hostname() == "" {
		return "", errors.New("uri must start with http:// or https:// and a valid host")
	}
	return origin + uriSuspect.ReplaceAllStringFunc(uri[len(origin):], func(suspect string) string {
		if len(suspect) == len("%20") && suspect[0] == '%' {
			return suspect
		}
		return url.PathEscape(suspect)
	}), nil
}

func parseHeaders(fields *jsonv.Object) (http.Header, error) {
	given := field(fields, "headers")
	headers, ok := jsonv.AsObject(given)
	if !ok && given != nil {
		return nil, errors.New("headers must be an object")
	}
	header := http.Header{}
	for name, value := range headers.All() {
		if !jsonv.IsNull(value) {
			header.Add(name, asText(value))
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
	// The transport decompresses only what it asked for itself.
	if header.Get("Accept-Encoding") != "identity" {
		header.Del("Accept-Encoding")
	}
	return header, nil
}

// mediaTypes renders a string or a list of them as a header's value.
func mediaTypes(value any) string {
	items, ok := jsonv.AsList(value)
	if !ok {
		items = []any{value}
	}
	var types []string
	for _, item := range items {
		if text := asText(item); text != "" {
			types = append(types, text)
		}
	}
	if len(types) == 0 {
		return defaultMediaType
	}
	return strings.Join(types, ", ")
}

func encodeBody(body any, contentType string) ([]byte, error) {
	encoded, err := charsetOf(contentType).NewEncoder().Bytes([]byte(asText(body)))
	if err != nil {
		return nil, fmt.Errorf("body cannot be written in the charset of its content type: %w", err)
	}
	return encoded, nil
}
