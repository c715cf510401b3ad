package api_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/cli/api"
)

func connect(t *testing.T, address string) *api.Client {
	t.Helper()
	client, err := api.New(address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(client.Close)
	return client
}

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"http://h:1": "http://h:1", "http://h:1/api/": "http://h:1", "h:1/api": "http://h:1",
		"https://h/flows/api": "https://h/flows", "http://ada:secret@h": "http://ada:xxxxx@h", "http://api": "http://api",
	} {
		if got := connect(t, address).Address(); got != want {
			t.Errorf("%s: got %s; want %s", address, got, want)
		}
	}
	for _, address := range []string{"", "postgres://ada:secret@h", "http://h?x=1", "http://ada:secret@h:port"} {
		if _, err := api.New(address); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("%q: got %v", address, err)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.RequestURI) }))
	defer echo.Close()
	got, err := connect(t, echo.URL).Do(t.Context(), api.Request{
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
		err := connect(t, server.URL).Get(t.Context(), new([]string), nil, path)
		if err == nil || !strings.Contains(err.Error(), want.text) || api.IsPassing(err) != want.passing {
			t.Errorf("%s: got %v; want %+v", path, err, want)
		}
	}
}
