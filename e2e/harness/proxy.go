package harness

import (
	"bytes"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"sync/atomic"
	"testing"
)

// Proxy starts a plain load balancer that sends each request to the next node in turn, and
// returns a client of it. It passes over a node that is frozen or refuses the connection, and
// answers 502 if all do or if a node drops the request.
func Proxy(t testing.TB, nodes ...*Node) *Client {
	balancer := &roundRobin{nodes: nodes, transport: newTransport(t)}
	server := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		Transport: balancer,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, err.Error(), http.StatusBadGateway)
		},
	})
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	return NewClient(t, server.URL)
}

type roundRobin struct {
	nodes     []*Node
	transport http.RoundTripper
	turn      atomic.Uint64
}

func (b *roundRobin) RoundTrip(request *http.Request) (response *http.Response, err error) {
	var body []byte
	if request.Body != nil {
		if body, err = io.ReadAll(request.Body); err != nil {
			return nil, err
		}
	}
	first := int(b.turn.Add(1) % uint64(len(b.nodes)))
	err = errors.New("every node is frozen")
	for i := range b.nodes {
		node := b.nodes[(first+i)%len(b.nodes)]
		if node.frozen.Load() {
			continue
		}
		attempt := request.Clone(request.Context())
		attempt.URL.Scheme, attempt.URL.Host = "http", node.address
		if request.Body != nil {
			attempt.Body = io.NopCloser(bytes.NewReader(body))
		}
		response, err = b.transport.RoundTrip(attempt)
		if failure, ok := errors.AsType[*net.OpError](err); !ok || failure.Op != "dial" {
			break
		}
	}
	return response, err
}
