package mcp

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.opentelemetry.io/otel/propagation"

	"github.com/attacca-engine/attacca/internal/task/outbound"
	"github.com/attacca-engine/attacca/internal/task/spool"
)

const (
	maxRedirects  = 5
	maxErrorBytes = 8 << 10
	versionHeader = "Mcp-Protocol-Version"
)

var errTooLarge = fmt.Errorf("its reply is larger than the limit of %d MiB", maxReplyBytes>>20)

// link is the http.RoundTripper of one session. It adds the task's headers, follows redirects and bounds replies.
// It also notes what the SDK's errors do not say, above all whether a tool may have run.
type link struct {
	transport http.RoundTripper
	header    http.Header
	share     *spool.Share

	mu sync.Mutex
	// server is where the last redirect has led.
	server *url.URL
	// version is the protocol's, once the handshake has agreed on one.
	version string
	notes
}

// notes say how the session's last request went.
type notes struct {
	// status is 0 if there was no reply.
	status  int
	failure error
	// passing is true for a failure that may be over soon, which is after retryAfter if the server has said so.
	passing    bool
	retryAfter time.Duration
	// mayHaveRun is about any tool call of the session.
	mayHaveRun bool
}

// methodKey is the context's key for the method of a message that awaits a result.
type methodKey struct{}

func newLink(transport http.RoundTripper, share *spool.Share, in input) *link {
	return &link{transport: transport, share: share, header: in.header, server: in.server}
}

func (l *link) seen() notes {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.notes
}

func (l *link) edit(change func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	change()
}

// RoundTrip implements http.RoundTripper.
func (l *link) RoundTrip(request *http.Request) (*http.Response, error) {
	var body []byte
	if request.Body != nil {
		body, _ = io.ReadAll(request.Body) // it is in memory
		_ = request.Body.Close()
	}
	method, _ := request.Context().Value(methodKey{}).(string)
	response, now := l.follow(request, body, method)
	if method != "" {
		l.edit(func() {
			now.mayHaveRun = l.mayHaveRun || now.mayHaveRun && method == methodCall
			l.notes = now
		})
	}
	if response == nil {
		return nil, now.failure
	}
	return response, nil
}

// follow returns the response that ends a chain of redirects, or nil.
func (l *link) follow(request *http.Request, body []byte, method string) (*http.Response, notes) {
	for redirects := 0; ; redirects++ {
		response, connected, err := l.send(request, body)
		if err != nil {
			return nil, notes{failure: err, passing: !errors.Is(err, outbound.ErrDenied), mayHaveRun: connected}
		}
		status := response.StatusCode
		if status/100 != 3 {
			return response, l.inspect(response)
		}
		_ = response.Body.Close()
		// Only these two say that the request itself must be sent elsewhere. The others may point to its result.
		moved := status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect
		switch {
		case method == methodCall && !moved && status != http.StatusMovedPermanently:
			return nil, notes{failure: fmt.Errorf("%s: a tool call is not sent again", response.Status), mayHaveRun: true}
		case redirects == maxRedirects:
			return nil, notes{failure: fmt.Errorf("more than %d redirects", maxRedirects)}
		}
		if err := l.redirect(response); err != nil {
			return nil, notes{failure: fmt.Errorf("%s: %w", response.Status, err)}
		}
	}
}

func (l *link) send(original *http.Request, body []byte) (_ *http.Response, connected bool, _ error) {
	var gotConn atomic.Bool
	request := original.Clone(httptrace.WithClientTrace(original.Context(), &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { gotConn.Store(true) },
	}))
	// net/http cannot send a body again without GetBody, whatever happens to the connection.
	request.GetBody = nil
	if len(body) > 0 {
		request.Body = io.NopCloser(bytes.NewReader(body))
	}
	request.Host = l.header.Get("Host")
	request.Header.Set("User-Agent", cmp.Or(l.header.Get("User-Agent"), "attacca"))
	for name, values := range l.header {
		if request.Header[name] == nil && name != "Accept-Encoding" { // net/http unpacks only what it has asked for itself
			request.Header[name] = values
		}
	}
	if request.Header.Get("Traceparent") == "" {
		propagation.TraceContext{}.Inject(request.Context(), propagation.HeaderCarrier(request.Header))
	}
	l.edit(func() {
		request.URL = l.server
		if l.version != "" {
			request.Header.Set(versionHeader, l.version)
		}
	})
	response, err := l.transport.RoundTrip(request)
	return response, gotConn.Load(), err
}

func (l *link) redirect(response *http.Response) error {
	next, err := response.Location()
	if err != nil || next.Scheme != "http" && next.Scheme != "https" || next.Hostname() == "" {
		return errors.New("the Location is not an http or https URL")
	}
	// Any header may be a credential.
	if len(l.header) > 0 && !outbound.SameOrigin(response.Request.URL, next) {
		return fmt.Errorf("the task's headers do not follow a redirect to another origin, %s://%s; make that the mcpServer if you trust it", next.Scheme, next.Host)
	}
	l.edit(func() { l.server = next })
	return nil
}

// inspect reads the start of an error's body, and bounds any other.
func (l *link) inspect(response *http.Response) notes {
	status := response.StatusCode
	now := notes{status: status, mayHaveRun: status/100 != 4}
	if status/100 == 2 {
		response.Body = newBody(response, l)
		return now
	}
	text, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(text))
	now.failure = errors.New(strings.TrimSuffix(response.Status+": "+string(bytes.TrimSpace(text)), ": "))
	now.passing = status == http.StatusTooManyRequests || status/100 == 5 && status != http.StatusNotImplemented
	now.retryAfter, _ = outbound.RetryAfter(response.Header, time.Now())
	return now
}
