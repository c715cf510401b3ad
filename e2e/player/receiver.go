package player

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// receiver is a loopback server for HTTP tasks and callbacks to call. It echoes and remembers each
// request; the query keys status, reply, type, to, delay and fail change its answer.
type receiver struct {
	server *httptest.Server
	mu     sync.Mutex
	seen   map[string][]any
}

func newReceiver() *receiver {
	r := &receiver{seen: map[string][]any{}}
	r.server = httptest.NewServer(r)
	return r
}

func (r *receiver) close() {
	r.server.CloseClientConnections()
	r.server.Close()
}

func (r *receiver) requests(path string) []any {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.seen[path])
}

// remember returns how many requests the path has had, this one included.
func (r *receiver) remember(request *http.Request, body any) int {
	query, headers := jsonv.NewObject(), jsonv.NewObject("host", request.Host)
	for key, values := range request.URL.Query() {
		if last := values[len(values)-1]; last != "" {
			query.Set(key, last)
		}
	}
	for name, values := range request.Header {
		headers.Set(strings.ToLower(name), values[len(values)-1])
	}
	path := request.URL.EscapedPath()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seen[path] = append(r.seen[path], jsonv.NewObject("method", request.Method, "query", query, "headers", headers, "body", body))
	return len(r.seen[path])
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	data, err := io.ReadAll(request.Body)
	if err != nil {
		return // the caller hung up
	}
	body, err := jsonv.Decode(data)
	if err != nil && len(data) > 0 {
		body = string(data)
	}
	query := request.URL.Query()
	status, _ := strconv.Atoi(query.Get("status"))
	if failures, _ := strconv.Atoi(query.Get("fail")); r.remember(request, body) <= failures {
		status = http.StatusInternalServerError
	}
	delay, _ := time.ParseDuration(query.Get("delay") + "s")
	if !backoff.Sleep(request.Context(), delay) {
		return
	}
	w.Header().Set("Content-Type", cmp.Or(query.Get("type"), "application/json"))
	if query.Has("to") {
		w.Header().Set("Location", query.Get("to"))
	}
	w.WriteHeader(cmp.Or(status, http.StatusOK))
	_, _ = io.WriteString(w, cmp.Or(query.Get("reply"), spaced(jsonv.NewObject("method", request.Method, "body", body))))
}
