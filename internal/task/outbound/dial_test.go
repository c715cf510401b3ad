package outbound

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

type counted struct {
	*httptest.Server
	host     string
	requests atomic.Int64
}

// serve redirects to the query's "to", if there is one.
func serve(t *testing.T) *counted {
	s := new(counted)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		if to := r.FormValue("to"); to != "" {
			http.Redirect(w, r, to, http.StatusFound)
		}
	}))
	s.host = s.Listener.Addr().String()
	t.Cleanup(s.Close)
	return s
}

func get(transport *Transport, address string) error {
	defer transport.CloseIdleConnections()
	response, err := (&http.Client{Transport: transport}).Get(address)
	if err != nil {
		return err
	}
	return response.Body.Close()
}

func TestConnectionsAndRedirectsAreJudged(t *testing.T) {
	open, closed := serve(t), serve(t)
	port := strings.TrimPrefix(closed.host, "127.0.0.1")
	for _, rules := range []Rules{rulesOf(t, open.host, ""), rulesOf(t, "", closed.host+" [::1]"+port)} {
		transport := rules.Guard(&http.Transport{}, time.Minute)
		if err := get(transport, open.URL); err != nil {
			t.Error(err)
		}
		for _, address := range []string{closed.URL, open.URL + "?to=" + closed.URL, "http://localhost" + port} {
			if err := get(transport, address); !errors.Is(err, ErrDenied) {
				t.Errorf("%s: got %v", address, err)
			}
		}
	}
	if closed.requests.Load() > 0 {
		t.Error("the denied server was reached")
	}
}

func TestBehindAProxyTheTargetIsJudged(t *testing.T) {
	proxy, open, closed := serve(t), serve(t), serve(t)
	through := http.ProxyURL(&url.URL{Scheme: "http", Host: proxy.host})
	transport := rulesOf(t, open.host, "").Guard(&http.Transport{Proxy: through}, time.Minute)
	transport.proxy = through
	if err := get(transport, open.URL); err != nil {
		t.Error(err)
	}
	for _, address := range []string{closed.URL, strings.Replace(closed.URL, "127.0.0.1", "localhost", 1)} {
		if err := get(transport, address); !errors.Is(err, ErrDenied) {
			t.Errorf("%s: got %v", address, err)
		}
	}
	if got := proxy.requests.Load(); got != 1 {
		t.Errorf("the proxy got %d requests, want 1", got)
	}
}

func TestAPortIsJudgedAsItIsDialled(t *testing.T) {
	closed := serve(t)
	conn, err := rulesOf(t, "", closed.host).Dial(t.Context(), "tcp", strings.Replace(closed.host, ":", ":+", 1), time.Minute)
	if err == nil {
		_ = conn.Close()
	}
	if !errors.Is(err, ErrDenied) {
		t.Errorf("got %v", err)
	}
}
