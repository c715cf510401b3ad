package systask

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"time"

	"github.com/attacca-engine/attacca/internal/outbound"
)

const (
	// idleTimeout is below what servers commonly allow. A request is never sent
	// again, so it must not meet a connection that the server is about to close.
	idleTimeout = time.Second
	// dialTimeout ends a dial that has outlived the task that started it.
	dialTimeout = 2 * time.Minute
)

var errNoReply = errors.New("the server closed the connection without a reply")

// sendOnce is a transport that never repeats a request.
//
// When a reused connection breaks, net/http sends a request that looks
// idempotent again, though the server may have acted on it. No setting turns
// that off, but over HTTP/1 each try first asks for its proxy, and can be refused there.
type sendOnce struct{ *outbound.Transport }

type triedKey struct{}

func newSendOnce(rules outbound.Rules) sendOnce {
	var http1 http.Protocols
	http1.SetHTTP1(true)
	return sendOnce{rules.Guard(&http.Transport{
		Protocols:              &http1,
		Proxy:                  proxyForFirstTry,
		TLSHandshakeTimeout:    dialTimeout,
		IdleConnTimeout:        idleTimeout,
		MaxIdleConns:           1024,
		MaxIdleConnsPerHost:    256,
		MaxResponseHeaderBytes: 1 << 20,
	}, dialTimeout)}
}

func (t sendOnce) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.WithContext(context.WithValue(request.Context(), triedKey{}, new(bool)))
	if watch, ok := request.Context().Value(progressKey{}).(*progress); ok && request.ContentLength > longUploadBytes {
		request.Body = watch.reader(request.Body)
	}
	return t.Transport.RoundTrip(request)
}

func proxyForFirstTry(request *http.Request) (*url.URL, error) {
	tried := request.Context().Value(triedKey{}).(*bool)
	if *tried {
		return nil, errNoReply
	}
	*tried = true
	return http.ProxyFromEnvironment(request)
}
