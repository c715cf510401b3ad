package http

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"sync/atomic"
	"time"

	"golang.org/x/net/http2"

	"github.com/attacca-engine/attacca/internal/task/outbound"
)

const (
	// idleTimeout is below what servers commonly allow. A request is never sent
	// again, so it must not meet a connection that the server is about to close.
	idleTimeout = time.Second
	// dialTimeout ends a dial that has outlived the task that started it.
	dialTimeout = 2 * time.Minute
	// pingAfter finds an HTTP/2 connection that has died, which new calls would otherwise keep joining.
	pingAfter = 15 * time.Second
	// streamWindow bounds what an HTTP/2 server may send ahead of the reader, for each call.
	streamWindow   = 256 << 10
	maxHeaderBytes = 1 << 20
)

var (
	errNoReply = errors.New("the server closed the connection without a reply")
	errReset   = errors.New("the server reset the HTTP/2 stream with PROTOCOL_ERROR")
)

// sendOnce is a transport that never repeats a request which the server may have acted on.
//
// net/http does so in two cases, and no setting turns that off. When a reused HTTP/1 connection breaks, it sends a request
// that looks idempotent again; but each try first asks for its proxy, and is refused there. Over HTTP/2 it repeats any
// request after a PROTOCOL_ERROR; that try is cancelled as it gets its connection.
type sendOnce struct {
	*outbound.Transport
	protocolErrors atomic.Int64
}

type usedHTTP1Key struct{}

func newSendOnce(rules outbound.Rules, maxIdle int) *sendOnce {
	plain := &http.Transport{
		Proxy:                  proxyForFirstTry,
		DisableCompression:     true,
		TLSHandshakeTimeout:    dialTimeout,
		IdleConnTimeout:        idleTimeout,
		MaxIdleConns:           maxIdle,
		MaxIdleConnsPerHost:    256,
		MaxResponseHeaderBytes: maxHeaderBytes,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: pingAfter, MaxReceiveBufferPerStream: streamWindow},
	}
	t := &sendOnce{Transport: rules.Guard(plain, dialTimeout)}
	// Its successor, HTTP2Config.CountError, is not told of a client's errors.
	multiplexed, _ := http2.ConfigureTransports(plain) //nolint:staticcheck // it fails only the second time
	multiplexed.CountError = func(kind string) {       //nolint:staticcheck // as above
		if kind == "recv_rststream_PROTOCOL_ERROR" {
			t.protocolErrors.Add(1)
		}
	}
	tapConnections(plain)
	// The authorities are read only once, so a shortage of files at the first HTTPS call would fail every later one.
	go func() { _, _ = x509.SystemCertPool() }()
	return t
}

// tapConnections puts a tap on each HTTP/1 connection, above its TLS. It cannot reach those that a proxy tunnels.
func tapConnections(transport *http.Transport) {
	dial := transport.DialContext
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &tappedConn{Conn: conn}, nil
	}
	transport.DialTLSContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		ctx, cancel := context.WithTimeout(ctx, dialTimeout)
		defer cancel()
		conn, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		config := transport.TLSClientConfig.Clone()
		config.ServerName, _, _ = net.SplitHostPort(address)
		secure := tls.Client(conn, config)
		if err := secure.HandshakeContext(ctx); err != nil {
			_ = conn.Close()
			return nil, err
		}
		if speaksHTTP2(secure) {
			return secure, nil
		}
		return &tappedConn{Conn: secure}, nil
	}
}

func speaksHTTP2(conn net.Conn) bool {
	secure, ok := conn.(*tls.Conn)
	return ok && secure.ConnectionState().NegotiatedProtocol == http2.NextProtoTLS
}

// send makes one request, and shows head the start of the reply. ctx must end once the reply has been read, or by abort.
func (t *sendOnce) send(request *http.Request, head *tap, abort context.CancelCauseFunc) (*http.Response, error) {
	var usedHTTP1, wrote atomic.Bool
	errorsBefore := t.protocolErrors.Load()
	ctx := httptrace.WithClientTrace(context.WithValue(request.Context(), usedHTTP1Key{}, &usedHTTP1), &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) {
			usedHTTP1.Store(!speaksHTTP2(info.Conn))
			if wrote.Load() && t.protocolErrors.Load() != errorsBefore {
				abort(errReset)
			}
			if conn, ok := info.Conn.(*tappedConn); ok {
				conn.tap.Store(head)
			}
		},
		WroteHeaderField: func(string, []string) { wrote.Store(true) },
	})
	return t.RoundTrip(request.WithContext(ctx))
}

func proxyForFirstTry(request *http.Request) (*url.URL, error) {
	if request.Context().Value(usedHTTP1Key{}).(*atomic.Bool).Load() {
		return nil, errNoReply
	}
	return http.ProxyFromEnvironment(request)
}
