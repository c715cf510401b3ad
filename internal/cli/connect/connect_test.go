package connect_test

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/model"
)

func open(t *testing.T, address string) *connect.Server {
	t.Helper()
	server, err := connect.To(address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return server
}

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"http://h:1": "http://h:1", "http://h:1/api/": "http://h:1", "h:1/api": "http://h:1",
		"https://h/flows/api": "https://h/flows", "http://ada:secret@h": "http://ada:xxxxx@h", "http://api": "http://api",
	} {
		if got := open(t, address).Address; got != want {
			t.Errorf("%s: got %s; want %s", address, got, want)
		}
	}
	for _, address := range []string{"", "postgres://ada:secret@h", "http://h?x=1", "http://ada:secret@h:port"} {
		if _, err := connect.To(address); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v", address, err)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.RequestURI) }))
	defer echo.Close()
	got, err := open(t, echo.URL).Send(t.Context(), connect.Request{
		Method: http.MethodGet, Path: []string{"a/b?c#d", "..", "1+1 %"}, Query: url.Values{"reason": {"a&b=c"}},
	})
	if want := "/api/a%2Fb%3Fc%23d/%2E%2E/1%2B1%20%25?reason=a%26b%3Dc"; string(got) != want || err != nil {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func TestFailures(t *testing.T) {
	routes := http.NewServeMux()
	routes.Handle("/api/moved", http.RedirectHandler("/elsewhere", http.StatusFound))
	routes.HandleFunc("/api/proxy", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "<html>", http.StatusBadGateway) })
	routes.HandleFunc("/api/page", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") })
	routes.HandleFunc("/api/cut", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	routes.HandleFunc("/api/invalid", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"message": "see below", "validationErrors": [{"path": "name", "message": "is empty"}]}`, http.StatusBadRequest)
	})
	server := httptest.NewServer(routes)
	defer server.Close()
	for path, want := range map[string]struct {
		text    string
		passing bool
	}{
		"moved":   {"302 Found, pointing to /elsewhere", false},
		"proxy":   {"/api/proxy answered 502 Bad Gateway", true},
		"page":    {"does not answer as a workflow server does", false},
		"cut":     {"no answer from " + server.URL, true},
		"invalid": {"name: is empty", false},
		"":        {"a name or an id is empty", false},
	} {
		err := open(t, server.URL).Ask(t.Context(), new([]string), connect.Request{Method: http.MethodGet, Path: []string{path}})
		if err == nil || !strings.Contains(err.Error(), want.text) || errors.Is(err, client.ErrUnavailable) != want.passing {
			t.Errorf("%s: got %v; want %+v", path, err, want)
		}
	}
}

func TestAPayloadIsSentAsItWasWritten(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }))
	defer echo.Close()
	const payload = `{"b":"<&>","a":1.50}`
	got, err := open(t, echo.URL).Send(t.Context(), connect.Request{Method: http.MethodPost, Path: []string{"x"}, Body: model.Object(payload)})
	if string(got) != payload || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
	if _, err := connect.NotEmpty(open(t, echo.URL).Attention(t.Context())); err == nil {
		t.Error("an empty reply passes for a list of concerns")
	}
}
