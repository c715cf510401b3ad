package ai

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"time"

	"go.opentelemetry.io/otel/propagation"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task/outbound"
	"github.com/attacca-engine/attacca/internal/task/spool"
)

const (
	connectTimeout = time.Minute
	replyTimeout   = 10 * time.Minute
	maxRepeats     = 3
	longestPause   = 30 * time.Second
	maxJitter      = 500 * time.Millisecond
	maxRedirects   = 5
	// maxErrorBytes is read of a reply that is no success, and maxErrorRunes of that is quoted.
	maxErrorBytes, maxErrorRunes = 64 << 10, 2000
)

var pauses = backoff.Policy{First: time.Second, Longest: longestPause}

// errFinal marks the failures that a repeat would only meet again.
var errFinal = errors.New("")

// Reply is a successful one.
type Reply struct {
	Body        []byte
	ContentType string
}

// StatusError is a reply whose status is not 2xx.
type StatusError struct {
	Status int
	Body   string
	header http.Header
}

func (e *StatusError) Error() string {
	status := strings.TrimSpace(fmt.Sprintf("%d %s", e.Status, http.StatusText(e.Status)))
	return strings.TrimSuffix(status+": "+Clip(strings.TrimSpace(e.Body)), ": ")
}

// Clip shortens a provider's text for an error. It marks the cut, by which a secret that was cut in two is still found and hidden.
func Clip(text string) string {
	if clipped := fmt.Sprintf("%.*s", maxErrorRunes, text); len(clipped) < len(text) {
		return clipped + "..."
	}
	return text
}

type client struct {
	transport *outbound.Transport
	maxBytes  int64
	sleep     func(context.Context, time.Duration) bool
}

func newClient(rules outbound.Rules, maxBytes int64) *client {
	return &client{maxBytes: maxBytes, sleep: backoff.Sleep, transport: rules.Guard(&http.Transport{
		Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true, HTTP2: &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		TLSHandshakeTimeout: connectTimeout, IdleConnTimeout: 4 * time.Second, // model servers commonly close theirs after 5 s
		MaxIdleConns: outbound.MaxCalls(), MaxIdleConnsPerHost: 256, MaxResponseHeaderBytes: 1 << 20,
	}, connectTimeout)}
}

type request struct {
	method string
	url    *url.URL
	header http.Header
	body   []byte
	// key is the one in the header, if any.
	key   string
	share *spool.Share
}

// repeat sends a request again after a network error, a 429, or a 5xx other than 501.
func (c *client) repeat(ctx context.Context, r request) (Reply, error) {
	propagation.TraceContext{}.Inject(ctx, propagation.HeaderCarrier(r.header))
	for repeats := 0; ; repeats++ {
		reply, err := c.send(ctx, r)
		if err == nil || repeats == maxRepeats {
			return reply, err
		}
		if pause, again := pauseAfter(err, repeats); !again || !c.sleep(ctx, pause+rand.N(maxJitter)) {
			return reply, err
		}
	}
}

func pauseAfter(err error, repeats int) (pause time.Duration, again bool) {
	refusal, answered := errors.AsType[*StatusError](err)
	if !answered {
		return pauses.Delay(repeats), !errors.Is(err, outbound.ErrDenied) && !errors.Is(err, errFinal)
	}
	again = refusal.Status == http.StatusTooManyRequests || refusal.Status >= 500 && refusal.Status != http.StatusNotImplemented
	if pause, said := refusal.asksToWait(); said {
		return min(pause, longestPause), again
	}
	return pauses.Delay(repeats), again
}

// asksToWait reads OpenAI's and Anthropic's headers, or the RetryInfo in Gemini's body.
func (e *StatusError) asksToWait() (time.Duration, bool) {
	if pause, err := time.ParseDuration(e.header.Get("Retry-After-Ms") + "ms"); err == nil {
		return max(pause, 0), true
	}
	if pause, said := outbound.RetryAfter(e.header, time.Now()); said {
		return pause, true
	}
	body, _ := jsonv.Decode([]byte(e.Body))
	failure, _ := jsonv.Member(body, "error")
	details, _ := jsonv.Member(failure, "details")
	list, _ := jsonv.AsList(details)
	for _, detail := range list {
		if pause, err := time.ParseDuration(jsonv.Text(detail, "retryDelay")); err == nil {
			return max(pause, 0), true
		}
	}
	return 0, false
}

func (c *client) send(ctx context.Context, r request) (Reply, error) {
	r.share.Release()
	ctx, cancel := context.WithTimeoutCause(ctx, replyTimeout, fmt.Errorf("there was no reply within %v", replyTimeout))
	defer cancel()
	outgoing, err := http.NewRequestWithContext(ctx, r.method, r.url.String(), bytes.NewReader(r.body))
	if err != nil {
		return Reply{}, fmt.Errorf("the address is no valid URL%w", errFinal)
	}
	outgoing.Header = r.header
	response, err := (&http.Client{Transport: c.transport, CheckRedirect: r.checkRedirect}).Do(outgoing)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		return Reply{}, failure.Err // without the URL, whose query may be a credential
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		body, _ := io.ReadAll(io.LimitReader(response.Body, maxErrorBytes))
		text := withoutCredentials(strings.ToValidUTF8(string(body), "\uFFFD"), r.key, r.url)
		return Reply{}, &StatusError{Status: response.StatusCode, Body: text, header: response.Header}
	}
	body, err := r.share.Read(response.Body, c.maxBytes)
	if errors.Is(err, spool.ErrTooLarge) {
		err = fmt.Errorf("the reply is larger than the limit of %d bytes (--max-http-response)%w", c.maxBytes, errFinal)
	}
	return Reply{Body: body, ContentType: response.Header.Get("Content-Type")}, err
}

// checkRedirect keeps a key under its origin, and a POST from turning into a GET.
func (r request) checkRedirect(next *http.Request, earlier []*http.Request) error {
	switch {
	case len(earlier) > maxRedirects:
		return fmt.Errorf("there were more than %d redirects%w", maxRedirects, errFinal)
	case r.key != "" && !outbound.SameOrigin(r.url, next.URL):
		return fmt.Errorf("it redirects to %s://%.255s, for which its key is not configured%w", next.URL.Scheme, next.URL.Host, errFinal)
	case next.Method != r.method:
		return http.ErrUseLastResponse
	}
	next.Header.Del("Referer")
	return nil
}
