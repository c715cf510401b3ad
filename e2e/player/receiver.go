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
// request; the query keys status, reply, type, to, delay and fail change its answer. A scripted path gives its replies instead.
type receiver struct {
	server *httptest.Server
	mu     sync.Mutex
	seen   map[string][]any
	// scripts has the replies that are left for a path and those below it.
	scripts map[string][]any
}

func newReceiver() *receiver {
	r := &receiver{seen: map[string][]any{}, scripts: map[string][]any{}}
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

func (r *receiver) script(path string, replies []any) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.scripts[path] = replies
}

// nextReply returns the nearest scripted path at or above one, and takes its next reply. That is nil if there is no such path.
func (r *receiver) nextReply(path string) (root string, reply *jsonv.Object) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for root = path; root != ""; root = root[:max(strings.LastIndex(root, "/"), 0)] {
		switch replies, scripted := r.scripts[root]; {
		case len(replies) > 0:
			reply, _ = jsonv.AsObject(replies[0])
			r.scripts[root] = replies[1:]
			return root, reply.Clone()
		case scripted:
			return root, jsonv.NewObject("<status>", jsonv.Int(http.StatusGone), "error", "the script has no more replies")
		}
	}
	return path, nil
}

// remember lists a request under a path at or above its own, and returns how many that has had, this one included.
func (r *receiver) remember(path string, request *http.Request, body any) int {
	query, headers := jsonv.NewObject(), jsonv.NewObject("host", request.Host)
	for key, values := range request.URL.Query() {
		if last := values[len(values)-1]; last != "" {
			query.Set(key, last)
		}
	}
	for name, values := range request.Header {
		headers.Set(strings.ToLower(name), values[len(values)-1])
	}
	seen := jsonv.NewObject("method", request.Method, "query", query, "headers", headers, "body", body)
	if rest := strings.TrimPrefix(request.URL.EscapedPath(), path); rest != "" {
		seen.Set("path", rest)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.seen[path] = append(r.seen[path], seen)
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
	path, reply := r.nextReply(request.URL.EscapedPath())
	count := r.remember(path, request, body)
	if reply != nil {
		status, _ := jsonv.AsInt(member(reply, "<status>"))
		reply.Delete("<status>")
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(cmp.Or(int(status), http.StatusOK))
		_, _ = w.Write(jsonv.Encode(reply))
		return
	}
	query := request.URL.Query()
	status, _ := strconv.Atoi(query.Get("status"))
	if failures, _ := strconv.Atoi(query.Get("fail")); count <= failures {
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
