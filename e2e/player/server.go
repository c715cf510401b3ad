package player

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync/atomic"
	"time"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

// stallLimit is how long a request that waits for nothing may take before it counts as a stall.
const stallLimit = 900 * time.Millisecond

var (
	errNoReply = errors.New("no reply")

	waitsOnPurpose = regexp.MustCompile(`/execute/|/poll/batch/|/sync\b|/state\b|/workflow/test`)
	apiOfNamespace = regexp.MustCompile(`(/ns/[^/]+)?/api$`)
	needsEscape    = regexp.MustCompile(`[^\w.~/?&=%:,+-]`)
)

// server is the API under test, shared by all plays.
type server struct {
	api    string
	http   *http.Client
	stalls atomic.Int64
}

type request struct {
	// namespace, unless empty, takes the place of any in the server's address.
	namespace    string
	method, path string
	body         string
	headers      *jsonv.Object
}

func newServer(api string) *server {
	transport := &http.Transport{MaxIdleConnsPerHost: 2 * scenariosAtOnce}
	return &server{api: api, http: &http.Client{Transport: transport, Timeout: 2 * time.Minute}}
}

// send returns the status and the reply: a JSON object, list or string decoded, anything else as text.
func (s *server) send(r request) (status int, reply any, err error) {
	path := needsEscape.ReplaceAllStringFunc(r.path, func(character string) string {
		return strings.ReplaceAll(url.QueryEscape(character), "+", "%20")
	})
	api := s.api
	if r.namespace != "" {
		api = apiOfNamespace.ReplaceAllLiteralString(api, "/ns/"+r.namespace+"/api")
	}
	outgoing, err := http.NewRequest(r.method, api+path, strings.NewReader(r.body))
	if err != nil {
		return 0, nil, err
	}
	outgoing.Header.Set("Content-Type", "application/json")
	for name, value := range r.headers.All() {
		outgoing.Header.Set(name, text(value))
	}
	began := time.Now()
	response, err := s.http.Do(outgoing)
	if err != nil {
		return 0, nil, fmt.Errorf("%w: %w", errNoReply, err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, nil, fmt.Errorf("%w: %w", errNoReply, err)
	}
	if time.Since(began) > stallLimit && !waitsOnPurpose.MatchString(path) {
		s.stalls.Add(1)
	}
	if strings.Contains(response.Header.Get("Content-Type"), "json") && bytes.IndexAny(data, `{["`) == 0 {
		reply, err = jsonv.Decode(data)
		return response.StatusCode, reply, err
	}
	return response.StatusCode, string(data), nil
}

// send sends a request in the step's namespace.
func (p *play) send(r request) (status int, reply any, err error) {
	r.namespace = p.namespace
	return p.server.send(r)
}

// ok sends a request that must succeed.
func (p *play) ok(method, path string, body any) (any, error) {
	status, reply, err := p.send(request{method: method, path: path, body: encoded(body)})
	if err == nil && status >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: status %d: %s", method, path, status, brief(reply))
	}
	return reply, err
}

func encoded(body any) string {
	if body == nil {
		return ""
	}
	return spaced(body)
}
