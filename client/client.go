// Package client calls an Attacca server, and builds workflow definitions.
//
// A call that finds the server unavailable is tried again, for 30 seconds by default, whenever that cannot
// repeat its effect. A call that could take effect twice, such as [Client.Retry], is tried again only if
// it was never sent. When a call fails with [ErrUnavailable], it may still have taken effect.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"
	"time"

	"go.opentelemetry.io/otel/propagation"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/base/batch"
)

const (
	attemptTimeout  = 2 * time.Minute
	maxRequestBytes = 64 << 20
	largeBodyBytes  = 256 << 10
	// bufferBytes lets a usual batch go in one system call.
	bufferBytes = 32 << 10
)

var retries = backoff.Policy{First: 50 * time.Millisecond, Longest: time.Second}

// Client calls one server, or one balancer in front of several. It is safe for concurrent use.
type Client struct {
	api      string
	http     *http.Client
	retryFor time.Duration
	key      string
	starts   batch.Sender[encodedStart, started]
	awaits   awaits
}

// Option is a setting of [New].
type Option func(*Client)

// WithTransport sends requests through a transport of your own, such as one that adds a header.
// A request that several calls share has none of their contexts' values. If it is refused, each call makes its own.
func WithTransport(transport http.RoundTripper) Option {
	return func(c *Client) { c.http.Transport = transport }
}

// WithKey sends the secret of an access key with every call. An empty one is none, so os.Getenv("ATTACCA_KEY") will do.
func WithKey(secret string) Option { return func(c *Client) { c.key = strings.TrimSpace(secret) } }

// WithRetryFor sets how long a call is tried again while the server is unavailable. With 0 it is tried once.
func WithRetryFor(limit time.Duration) Option { return func(c *Client) { c.retryFor = limit } }

// New returns a client for an address such as http://127.0.0.1:8080, which may end in /api.
func New(address string, options ...Option) (*Client, error) {
	root, err := url.Parse(address)
	if err != nil || root.Host == "" || root.Scheme != "http" && root.Scheme != "https" || root.RawQuery+root.Fragment != "" {
		// The address is not repeated, since it may hold a password.
		return nil, invalid("the server's address must look like http://HOST:PORT or https://HOST/PATH")
	}
	api := strings.TrimRight(root.String(), "/")
	if !strings.HasSuffix(strings.TrimRight(root.Path, "/"), "/api") { // a host may be named api too
		api += "/api"
	}
	c := &Client{
		api: api, retryFor: 30 * time.Second,
		http: &http.Client{
			Transport: &http.Transport{
				Proxy: http.ProxyFromEnvironment, DialContext: (&net.Dialer{Timeout: 10 * time.Second}).DialContext,
				ForceAttemptHTTP2: true, MaxIdleConnsPerHost: 256, IdleConnTimeout: 90 * time.Second, ExpectContinueTimeout: 5 * time.Second,
				WriteBufferSize: bufferBytes, ReadBufferSize: bufferBytes,
			},
			Timeout: attemptTimeout,
			// Following a redirect would turn a write into a GET that seems to succeed.
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
	c.starts.Send, c.starts.Go, c.awaits.client = c.sendStarts, func(task func()) { go task() }, c
	for _, option := range options {
		option(c)
	}
	return c, nil
}

// Close drops idle connections. The client can still be used.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Do calls a route that has no method here, and returns the body of the reply. The segments of path come after /api,
// and are escaped here. A body that is not nil is sent as it is, as JSON. The call is tried again only if it was never sent.
func (c *Client) Do(ctx context.Context, method string, path []string, query url.Values, body []byte) ([]byte, error) {
	return c.send(ctx, call{method: method, path: path, query: query, body: body, repeat: ifUnsent})
}

// repeat says when a call may be sent again.
type repeat int

const (
	always repeat = iota
	ifUnsent
	never
)

// call is one request. A string body goes as text, bytes as the JSON that they are, and any other is encoded.
type call struct {
	method string
	path   []string
	query  url.Values
	body   any
	repeat repeat
	// named says that the path ends in a name or an id which another route may spell, as "search" is.
	named bool
	// share, if set, makes a try in a request that other calls may share. After errAlone, the call makes its own.
	share func(ctx context.Context, body []byte) ([]byte, error)
}

func path(segments ...string) []string { return segments }

func get[T any](ctx context.Context, c *Client, query url.Values, segments ...string) (T, error) {
	return fetch[T](ctx, c, call{method: http.MethodGet, path: segments, query: query})
}

func getNamed[T any](ctx context.Context, c *Client, query url.Values, segments ...string) (T, error) {
	return fetch[T](ctx, c, call{method: http.MethodGet, path: segments, query: query, named: true})
}

// fetch decodes a call's reply. An empty one is T's zero value.
func fetch[T any](ctx context.Context, c *Client, call call) (reply T, err error) {
	body, err := c.send(ctx, call)
	if err != nil || len(body) == 0 {
		return reply, err
	}
	if err := json.Unmarshal(body, &reply); err != nil {
		return reply, fmt.Errorf("read the reply to %s: %w", call, err)
	}
	return reply, nil
}

func (c *Client) do(ctx context.Context, call call) error {
	_, err := c.send(ctx, call)
	return err
}

func (c *Client) send(ctx context.Context, call call) (reply []byte, err error) {
	address, body, err := call.encode(c.api)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", call, err)
	}
	err = c.persist(ctx, call, func() (err error) {
		reply, err = c.attempt(ctx, call, address, body)
		return err
	})
	return reply, err
}

// finalError is the failure of a try that cannot be made again.
type finalError struct{ error }

func (e finalError) Unwrap() error { return e.error }

// persist makes a call's tries.
func (c *Client) persist(ctx context.Context, call call, try func() error) error {
	deadline := time.Now().Add(c.retryFor)
	for failures := 0; ; failures++ {
		err := try()
		if err == nil {
			return nil
		}
		if errors.As(err, new(finalError)) || !call.mayRepeat(err) || !time.Now().Before(deadline) {
			return fmt.Errorf("%s: %w", call, err)
		}
		if !backoff.Sleep(ctx, retries.Jittered(failures)) {
			return fmt.Errorf("%s: %w, after: %w", call, ctx.Err(), err)
		}
	}
}

// identify gives a request the client's key, and its context's trace.
func (c *Client) identify(request *http.Request) {
	if c.key != "" {
		request.Header.Set("Authorization", "Bearer "+c.key)
	}
	propagation.TraceContext{}.Inject(request.Context(), propagation.HeaderCarrier(request.Header))
}

func (c *Client) attempt(ctx context.Context, call call, address string, body []byte) ([]byte, error) {
	if call.share != nil {
		if reply, err := call.share(ctx, body); !errors.Is(err, errAlone) {
			return reply, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, call.method, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if _, isText := call.body.(string); isText {
		request.Header.Set("Content-Type", "text/plain; charset=utf-8")
	} else if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if len(body) > largeBodyBytes {
		// A server that refuses it half-way closes the connection, which looks like an outage.
		request.Header.Set("Expect", "100-continue")
	}
	c.identify(request)
	response, err := c.http.Do(request)
	if err != nil {
		return nil, unanswered(ctx, err)
	}
	defer response.Body.Close()
	var reply bytes.Buffer
	reply.Grow(int(min(max(response.ContentLength, 0), largeBodyBytes)) + bytes.MinRead)
	if _, err := reply.ReadFrom(response.Body); err != nil {
		return nil, unanswered(ctx, err)
	}
	if response.StatusCode/100 != 2 {
		return nil, refusal(response, reply.Bytes())
	}
	return reply.Bytes(), nil
}

func (c call) String() string { return c.method + " /" + strings.Join(c.path, "/") }

func (c call) encode(api string) (address string, body []byte, err error) {
	address = api
	for i, segment := range c.path {
		if segment == "" {
			return "", nil, invalid("a name or an id is empty")
		}
		if c.named && i == len(c.path)-1 { // the server takes no segment with an escape for a route's own word
			address += fmt.Sprintf("/%%%02X%s", segment[0], escape(segment[1:]))
		} else {
			address += "/" + escape(segment)
		}
	}
	if len(c.query) > 0 {
		address += "?" + c.query.Encode()
	}
	switch value := c.body.(type) {
	case nil:
	case []byte:
		body = value
	case string:
		body = []byte(value)
	default:
		if body, err = json.Marshal(value); err != nil {
			return "", nil, invalid("%w", err)
		}
	}
	if len(body) > maxRequestBytes {
		return "", nil, fmt.Errorf("%w: the request holds %d bytes, and no server takes more than %d MB", ErrTooLarge, len(body), maxRequestBytes>>20)
	}
	return address, body, nil
}

// escape also escapes what servers give a meaning to: + for a space, and dots for a step up.
func escape(segment string) string {
	if strings.Trim(segment, ".") == "" {
		return strings.ReplaceAll(segment, ".", "%2E")
	}
	return strings.ReplaceAll(url.PathEscape(segment), "+", "%2B")
}

func (c call) mayRepeat(err error) bool {
	if refused, ok := errors.AsType[*Error](err); ok && refused.overloaded {
		return c.repeat != never
	}
	if c.repeat == ifUnsent {
		failed, ok := errors.AsType[*net.OpError](err)
		return ok && failed.Op == "dial"
	}
	return c.repeat == always && errors.Is(err, ErrUnavailable)
}
