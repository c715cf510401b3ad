package http

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/http2"

	"github.com/attacca-engine/attacca/internal/task/outbound"
)

func secureFixture(t *testing.T, server *httptest.Server) fixture {
	server.StartTLS()
	t.Cleanup(server.Close)
	roots := x509.NewCertPool()
	roots.AddCert(server.Certificate())
	runner := New(Options{Outbound: outbound.Rules{}.WithTLS(&tls.Config{RootCAs: roots})})
	t.Cleanup(runner.Close)
	return fixture{t, runner, server}
}

func TestBothProtocolsOverTLS(t *testing.T) {
	for protocol, headers := range map[string]string{"HTTP/1.1": `"etag":["1"]`, "HTTP/2.0": `"ETag":["1"]`} {
		server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			name := "etag"
			w.Header()[name] = []string{"1"}
			body, _ := io.ReadAll(r.Body)
			fmt.Fprint(w, r.Proto, " ", r.Header["User-Agent"], " ", len(body))
		}))
		server.EnableHTTP2 = protocol == "HTTP/2.0"
		f := secureFixture(t, server)
		input := `{"uri":"@/","method":"POST","readTimeOut":0,"connectionTimeOut":0,"headers":{"user-agent":"mine"},"body":"` + strings.Repeat("b", 1<<20) + `"}`
		f.wantBody(input, quoted(protocol+" [mine] 1048576"))
		if got := responseMember(f.run(input), "headers"); !strings.Contains(got, headers) {
			t.Errorf("%s on a used connection: %s", protocol, got)
		}
	}
}

func TestHTTP2RepeatsOnlyWhatWasRefused(t *testing.T) {
	for code, repeated := range map[http2.ErrCode]bool{http2.ErrCodeRefusedStream: true, http2.ErrCodeProtocol: false, http2.ErrCodeInternal: false} {
		var requests atomic.Int32
		server := httptest.NewUnstartedServer(nil)
		server.EnableHTTP2 = true
		server.Config.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){"h2": func(_ *http.Server, conn *tls.Conn, _ http.Handler) {
			_, _ = io.CopyN(io.Discard, conn, int64(len(http2.ClientPreface)))
			frames := http2.NewFramer(conn, conn)
			for err := frames.WriteSettings(); err == nil; {
				var frame http2.Frame
				if frame, err = frames.ReadFrame(); err != nil || frame.Header().Type != http2.FrameHeaders {
					continue
				}
				const status200 = 0x88 // in HPACK's static table
				if stream := frame.Header().StreamID; requests.Add(1) == 1 {
					err = frames.WriteRSTStream(stream, code)
				} else {
					err = frames.WriteHeaders(http2.HeadersFrameParam{StreamID: stream, BlockFragment: []byte{status200}, EndStream: true, EndHeaders: true})
				}
			}
		}}
		f := secureFixture(t, server)
		result := f.run(`{"uri":"@/","method":"POST","readTimeOut":0,"connectionTimeOut":0}`)
		server.CloseClientConnections()
		if result.Failed == repeated || (requests.Load() > 1) != repeated {
			t.Errorf("%v: %d requests, and %q", code, requests.Load(), result.Reason)
		}
	}
}

func TestRetryAfterIsHeeded(t *testing.T) {
	var requests atomic.Int32
	f := newFixture(t, func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) == 1 {
			w.Header().Set("Retry-After", r.URL.RawQuery)
			w.WriteHeader(http.StatusTooManyRequests)
		}
	})
	began := time.Now()
	if f.wantBody(`{"uri":"@/?2","method":"GET","readTimeOut":1900}`, `null`); time.Since(began) < 2*time.Second {
		t.Errorf("asked again after %v", time.Since(began))
	}
	requests.Store(0)
	f.wantFailure(`{"uri":"@/?3600","method":"GET"}`, "429 Too Many Requests")
}
