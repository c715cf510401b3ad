package api

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/catalog/catalogtest"
)

type fixture struct {
	*api
	engine fakeEngine
	log    bytes.Buffer
}

func newFixture() *fixture {
	f := &fixture{}
	f.api = New(Options{
		Schedules: fakeSchedules{&f.engine},
		Alerts:    fakeAlerts{&f.engine}, Explainer: fakeExplainer{&f.engine},
		Skills:    fakeSkills{&f.engine},
		Metrics:   http.HandlerFunc(fakeMetrics),
		Stats:     fakeStats{&f.engine},
		Outlines:  fakeOutlines{&f.engine},
		Attention: fakeAttention{&f.engine},
		Engine:    &f.engine,
		Signals:   fakeSignals{&f.engine},
		Rollouts:  fakeRollouts{&f.engine},
		Batches:   fakeRuns{&f.engine},
		Callbacks: fakeRuns{&f.engine},
		Events:    fakeEvents{&f.engine},
		Catalog:   catalog.New(&catalogtest.Memory{}, catalog.Options{Now: func() int64 { return 7 }, SecretKey: []byte("k")}),
		Version:   "1.2", Instance: "node", Settings: map[string]string{"listen": "here"},
		Logger: slog.New(slog.NewTextHandler(&f.log, nil)),
	}).(*api)
	return f
}

// request reads "METHOD target" or "METHOD target | body".
func request(line string) *http.Request {
	head, body, _ := strings.Cut(line, " | ")
	method, target, _ := strings.Cut(head, " ")
	r := httptest.NewRequest(method, target, strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	return r
}

func (f *fixture) send(r *http.Request) *httptest.ResponseRecorder {
	f.engine.calls = nil
	reply := httptest.NewRecorder()
	f.ServeHTTP(reply, r)
	return reply
}

// wantReply compares with "status type body", in which … stands for any text.
func wantReply(t *testing.T, reply *httptest.ResponseRecorder, want string) {
	t.Helper()
	kind := strings.NewReplacer("application/json", "json", "text/plain;charset=UTF-8", "text").Replace(reply.Header().Get("Content-Type"))
	got := strings.TrimRight(strconv.Itoa(reply.Code)+" "+kind+" "+reply.Body.String(), " ")
	if !regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(want), "…", ".*") + "$").MatchString(got) {
		t.Errorf("got  %.600s\nwant %s", got, want)
	}
	length := strconv.Itoa(reply.Body.Len())
	if reply.Code == http.StatusNoContent {
		length = ""
	}
	if got := reply.Header().Get("Content-Length"); got != length {
		t.Errorf("Content-Length is %q, want %q", got, length)
	}
}

func TestExchanges(t *testing.T) {
	script, err := os.ReadFile("testdata/exchanges.txt")
	if err != nil {
		t.Fatal(err)
	}
	f, exercised := newFixture(), map[*route]bool{}
	f.Access = newAccess(t)
	f.Access.NoAuth = true
	var sent string
	var calls []string
	for line := range strings.Lines(string(script)) {
		switch line = strings.TrimSpace(line); {
		case line == "" || line[0] == '#':
		case line[0] == '>':
			calls = append(calls, line[2:])
		case line[0] == '<':
			r := request(sent)
			reply := f.send(r)
			exercised[f.router.find(r.Method, r.URL, &segments{})] = true
			t.Run(sent, func(t *testing.T) {
				wantReply(t, reply, line[2:])
				if !slices.Equal(slices.Sorted(slices.Values(f.engine.calls)), slices.Sorted(slices.Values(calls))) {
					t.Errorf("the engine got %q, want %q", f.engine.calls, calls)
				}
			})
		default:
			sent, calls = line, nil
		}
	}
	for _, route := range served(f.router) {
		if !exercised[route] {
			t.Errorf("no exchange exercises %s", route.pattern)
		}
	}
	if f.log.Len() > 0 {
		t.Errorf("logged: %s", &f.log)
	}
}

// served lists the routes that a router can reach.
func served(n *node) []*route {
	if n == nil {
		return nil
	}
	found := served(n.variable)
	for _, route := range n.routes {
		found = append(found, route)
	}
	for _, next := range n.literals {
		found = append(found, served(next)...)
	}
	return found
}
