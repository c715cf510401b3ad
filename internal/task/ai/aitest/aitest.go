// Package aitest is a scripted model provider on loopback, for tests. It answers in whichever of the four protocols it is asked.
package aitest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// The tokens that each reply reports.
const (
	PromptTokens     = 10
	CompletionTokens = 5
	TotalTokens      = PromptTokens + CompletionTokens
)

// Request is one that the provider has received.
type Request struct {
	Path   string
	Header http.Header
	Body   []byte
	// Done is closed if the caller goes away.
	Done <-chan struct{}
}

// Has reports whether the body contains a text.
func (r Request) Has(text string) bool { return strings.Contains(string(r.Body), text) }

// Results counts the results of tools in the body. Unlike a count of requests, it is the same when one is repeated.
func (r Request) Results() (count int) {
	for _, mark := range []string{`"type":"function_call_output"`, `"role":"tool"`, `"type":"tool_result"`, `"functionResponse":`} {
		count += strings.Count(string(r.Body), mark)
	}
	return count
}

// Reply is what the model says.
type Reply struct {
	Text  string
	Calls []Call
	// CutOff says that the reply reached its limit of tokens.
	CutOff bool
	// Body, unless empty, is sent as it is, in place of the above. Status is 200 unless set.
	Body   string
	Status int
	Header map[string]string
}

// Call is a call of a tool. Arguments is a JSON object.
type Call struct{ ID, Name, Arguments string }

// Provider serves until its test ends.
type Provider struct {
	// URL is its address, for a baseUrl or a setting.
	URL string

	mu       sync.Mutex
	requests []Request
}

// New starts a provider. answer may block, and is called concurrently.
func New(t testing.TB, answer func(Request) Reply) *Provider {
	p := new(Provider)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		request := Request{Path: r.URL.Path, Header: r.Header, Body: body, Done: r.Context().Done()}
		p.mu.Lock()
		p.requests = append(p.requests, request)
		p.mu.Unlock()
		answer(request).write(w, request.Path)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	p.URL = server.URL
	return p
}

// InOrder answers with each reply once, and then with the last.
func InOrder(replies ...Reply) func(Request) Reply {
	var mu sync.Mutex
	return func(Request) Reply {
		mu.Lock()
		defer mu.Unlock()
		reply := replies[0]
		replies = replies[min(1, len(replies)-1):]
		return reply
	}
}

// Requests returns those so far, oldest first.
func (p *Provider) Requests() []Request {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.requests)
}

func (r Reply) write(w http.ResponseWriter, path string) {
	w.Header().Set("Content-Type", "application/json")
	for name, value := range r.Header {
		w.Header().Set(name, value)
	}
	if r.Status != 0 {
		w.WriteHeader(r.Status)
	}
	if r.Body != "" || r.Status != 0 {
		_, _ = io.WriteString(w, r.Body)
		return
	}
	for suffix, encode := range protocols {
		if strings.HasSuffix(path, suffix) {
			_ = json.NewEncoder(w).Encode(encode(r))
			return
		}
	}
	http.Error(w, "the script has no Body for "+path, http.StatusNotFound)
}
