// Package api is the command line's HTTP client, for Attacca and for Conductor.
package api

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

const (
	callTimeout   = 2 * time.Minute
	maxReplyBytes = 1 << 30
)

// ErrUnreachable marks a call that got no whole answer. It may still have taken effect.
var ErrUnreachable = errors.New("no answer")

// Client calls one server.
type Client struct {
	root *url.URL // without /api
	http *http.Client
	key  string
}

// New returns a client for an address, which may have /api at its end and may lack http://.
func New(address string) (*Client, error) {
	if !strings.Contains(address, "://") {
		address = "http://" + address
	}
	root, err := url.Parse(address)
	if err != nil || root.Host == "" || root.Scheme != "http" && root.Scheme != "https" || root.RawQuery+root.Fragment != "" {
		// The address is not repeated, since it may hold a password.
		return nil, errors.New("the server's address must look like http://HOST:PORT or https://HOST/PATH")
	}
	root.Path, root.RawPath = strings.TrimSuffix(strings.TrimRight(root.Path, "/"), "/api"), ""
	return &Client{root: root, http: &http.Client{
		Transport: http.DefaultTransport.(*http.Transport).Clone(),
		Timeout:   callTimeout,
		// Following a redirect would turn a write into a GET that seems to succeed.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// UnmarshalText lets a flag's value be a Client.
func (c *Client) UnmarshalText(address []byte) error {
	client, err := New(string(address))
	if err == nil {
		*c = *client
	}
	return err
}

// UseKey sends an access key with every call. An empty one is none.
func (c *Client) UseKey(secret string) { c.key = secret }

// Trust checks the server against these certificates only.
func (c *Client) Trust(roots *x509.CertPool) {
	c.http.Transport.(*http.Transport).TLSClientConfig = &tls.Config{RootCAs: roots}
}

// TuneForLoad keeps up to so many connections open, and spares each call the cost of compression and of a timer.
// A call is then bounded only by its context.
func (c *Client) TuneForLoad(connections int) {
	transport := c.http.Transport.(*http.Transport)
	transport.MaxIdleConns, transport.MaxIdleConnsPerHost, transport.DisableCompression = connections, connections, true
	c.http.Timeout = 0
}

// Address is the server's address without /api, and without a password.
func (c *Client) Address() string { return c.root.Redacted() }

// Close drops idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Request is one call. The segments of Path come after /api, and are escaped here.
type Request struct {
	Method string
	Path   []string
	Query  url.Values
	Body   any
}

// Get decodes the JSON at a path into reply.
func (c *Client) Get(ctx context.Context, reply any, query url.Values, path ...string) error {
	return c.Ask(ctx, reply, Request{Method: http.MethodGet, Path: path, Query: query})
}

// Ask decodes the JSON that a call answers into reply.
func (c *Client) Ask(ctx context.Context, reply any, call Request) error {
	body, err := c.Do(ctx, call)
	if err != nil {
		return err
	}
	if err := wire.DecodeStored(body, reply); err != nil {
		return fmt.Errorf("%s/api/%s does not answer as a workflow server does: %w", c.Address(), strings.Join(call.Path, "/"), err)
	}
	return nil
}

// Do returns the reply's body. A status other than 2xx is a *Refusal.
func (c *Client) Do(ctx context.Context, call Request) ([]byte, error) {
	request, err := c.build(ctx, call)
	if err != nil {
		return nil, err
	}
	response, err := c.http.Do(request)
	if err != nil {
		return nil, c.unreachable(ctx, err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	switch {
	case err != nil:
		return nil, c.unreachable(ctx, err)
	case len(body) > maxReplyBytes:
		return nil, fmt.Errorf("the reply from %s is past the limit of 1 GB", c.Address())
	case response.StatusCode/100 != 2:
		return nil, refusalOf(response, body)
	}
	return body, nil
}

func (c *Client) build(ctx context.Context, call Request) (*http.Request, error) {
	address := c.root.String() + "/api"
	for _, segment := range call.Path {
		if segment == "" {
			return nil, errors.New("a name or an id is empty")
		}
		address += "/" + escapeSegment(segment)
	}
	if len(call.Query) > 0 {
		address += "?" + call.Query.Encode()
	}
	var body []byte
	if call.Body != nil {
		var err error
		if body, err = wire.Encode(call.Body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, call.Method, address, bytes.NewReader(body))
	if err == nil && body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if err == nil && c.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	return request, err
}

// escapeSegment also escapes what servers give a meaning to: + for a space, and dots for a step up.
func escapeSegment(segment string) string {
	if strings.Trim(segment, ".") == "" {
		return strings.ReplaceAll(segment, ".", "%2E")
	}
	return strings.ReplaceAll(url.PathEscape(segment), "+", "%2B")
}

func (c *Client) unreachable(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		err = failed.Err
	}
	return fmt.Errorf("%w from %s: %w", ErrUnreachable, c.Address(), err)
}

// Refusal is a server's answer that a call failed.
type Refusal struct {
	Status     int
	Message    string
	Violations []model.ValidationError
	// Overloaded tells a busy server from a workflow's own rate limit.
	Overloaded bool
}

func refusalOf(response *http.Response, body []byte) *Refusal {
	var reply model.Error
	_ = wire.Decode(body, &reply) // a proxy answers with a page, of which the status says enough
	summary := fmt.Sprintf("%s %s answered %s", response.Request.Method, response.Request.URL.Redacted(), response.Status)
	if location := response.Header.Get("Location"); location != "" {
		summary += ", pointing to " + location
	}
	return &Refusal{
		Status: response.StatusCode, Message: cmp.Or(reply.Message, summary), Violations: reply.ValidationErrors,
		Overloaded: response.StatusCode == http.StatusTooManyRequests && reply.Retryable,
	}
}

func (r *Refusal) Error() string {
	if len(r.Violations) == 0 {
		return r.Message
	}
	texts := make([]string, len(r.Violations))
	for i, violation := range r.Violations {
		texts[i] = violation.Path + ": " + violation.Message
	}
	return strings.Join(texts, "; ")
}

// IsPassing reports whether the same call may succeed later, as when a server restarts.
func IsPassing(err error) bool {
	if refusal, ok := errors.AsType[*Refusal](err); ok {
		return refusal.Overloaded || refusal.Status >= http.StatusBadGateway && refusal.Status <= http.StatusGatewayTimeout
	}
	return errors.Is(err, ErrUnreachable)
}
