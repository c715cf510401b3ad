package outbound

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"sync/atomic"
	"syscall"
	"time"
)

// Dial connects if the rules allow it. It checks each address as it is dialled, so a name that changes gains nothing.
func (r Rules) Dial(ctx context.Context, network, address string, timeout time.Duration) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	t := newTarget(host, port)
	if err := r.checkName(t); err != nil {
		return nil, err
	}
	var tried atomic.Bool
	dialer := net.Dialer{Timeout: timeout, Control: func(_, resolved string, _ syscall.RawConn) error {
		peer, err := netip.ParseAddrPort(resolved)
		if err == nil {
			dialled := t.at(peer.Addr())
			dialled.port = peer.Port() // a dialler also takes a service's name for a port
			err = r.check(dialled)
		}
		tried.CompareAndSwap(false, err == nil)
		return err
	}}
	conn, err := dialer.DialContext(ctx, network, address)
	if errors.Is(err, ErrDenied) && tried.Load() {
		// Only the first address's error is kept, and this failure may pass.
		return nil, fmt.Errorf("no allowed address of %s took the connection", t)
	}
	return conn, err
}

// Transport is an http.Transport that obeys rules, for each request of a chain of redirects.
type Transport struct {
	*http.Transport
	rules Rules
	proxy func(*http.Request) (*url.URL, error)
}

type proxiedKey struct{}

// Guard takes over the dialling and TLS of a transport whose proxy is the environment's.
func (r Rules) Guard(transport *http.Transport, dialTimeout time.Duration) *Transport {
	transport.TLSClientConfig = r.tls.Clone()
	transport.DialContext = func(ctx context.Context, network, address string) (net.Conn, error) {
		if ctx.Value(proxiedKey{}) != nil { // the proxy is the operator's own choice
			return (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
		}
		return r.Dial(ctx, network, address, dialTimeout)
	}
	return &Transport{Transport: transport, rules: r, proxy: http.ProxyFromEnvironment}
}

// RoundTrip implements http.RoundTripper.
func (t *Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if mock, ok := request.Context().Value(standInKey{}).(http.RoundTripper); ok {
		return mock.RoundTrip(request)
	}
	proxy, err := t.proxy(request)
	if err == nil && proxy != nil {
		err = t.rules.checkAhead(request.Context(), targetOf(request.URL))
		request = request.WithContext(context.WithValue(request.Context(), proxiedKey{}, true))
	}
	if err != nil {
		if request.Body != nil {
			_ = request.Body.Close()
		}
		return nil, err
	}
	return t.Transport.RoundTrip(request)
}

// CheckAddress returns the refusal that dialling a host:port would meet, for a caller whose library would keep trying.
func (r Rules) CheckAddress(ctx context.Context, address string) error {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return err
	}
	return r.checkAhead(ctx, newTarget(host, port))
}

// checkAhead checks a host by its name and by every address that this machine finds for it.
func (r Rules) checkAhead(ctx context.Context, t target) error {
	if err := r.checkName(t); err != nil || t.address.IsValid() {
		return err
	}
	addresses, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", t.name) // often only the proxy can resolve it
	if len(addresses) == 0 {
		return r.check(t)
	}
	for _, address := range addresses {
		if err := r.check(t.at(address)); err != nil {
			return err
		}
	}
	return nil
}

// WithTLS returns rules whose transports use a configuration.
func (r Rules) WithTLS(config *tls.Config) Rules {
	r.tls = config
	return r
}

// Anonymous returns rules whose transports show no client certificate.
func (r Rules) Anonymous() Rules {
	if r.tls = r.tls.Clone(); r.tls != nil {
		r.tls.Certificates, r.tls.GetClientCertificate = nil, nil
	}
	return r
}
