package http

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
)

// fixture is a runner and a server for it to call.
type fixture struct {
	t      *testing.T
	runner *Call
	server *httptest.Server
}

func newFixture(t *testing.T, handler http.HandlerFunc) fixture {
	f := fixture{t, New(Options{MaxResponseBytes: 10_000}), httptest.NewServer(handler)}
	t.Cleanup(f.server.Close)
	t.Cleanup(f.runner.Close)
	return f
}

// run reads @ at the start of a string as the server's URL.
func (f fixture) run(input string) task.Result {
	return f.runner.Run(f.t.Context(), requestOf(jsonv.NewDoc([]byte(strings.ReplaceAll(input, `"@`, `"`+f.server.URL)))))
}

func (f fixture) wantFailure(input, reason string) task.Result {
	f.t.Helper()
	result := f.run(input)
	if !result.Failed || !strings.Contains(result.Reason, reason) {
		f.t.Errorf("%.200s\n got %v, %q\nwant a failure with %q", input, result.Failed, result.Reason, reason)
	}
	return result
}

func (f fixture) wantBody(input, want string) {
	f.t.Helper()
	result := f.run(input)
	if got := responseMember(result, "body"); result.Failed || got != want {
		f.t.Errorf("%.200s\n got %s %s\nwant %s", input, got, result.Reason, want)
	}
}

func responseMember(result task.Result, name string) string {
	response, _ := jsonv.Member(jsonv.Raw(result.Output), "response")
	member, _ := jsonv.Member(response, name)
	return string(jsonv.Encode(member))
}

func quoted(text string) string { return string(jsonv.Encode(text)) }

func describeRequest(w http.ResponseWriter, r *http.Request) {
	if status, err := strconv.Atoi(r.URL.Query().Get("redirect")); err == nil {
		http.Redirect(w, r, "/moved", status)
		return
	}
	body, _ := io.ReadAll(r.Body)
	fmt.Fprintf(w, "%s %s|%s|%s|%s%s|%+q", r.Method, r.RequestURI, r.Header.Get("Content-Type"), r.Header.Get("Accept"),
		strings.Join(r.Header["X-Try"], ","), r.Referer(), body)
}

func TestRequests(t *testing.T) {
	const defaults = "|application/json|application/json|"
	f := newFixture(t, describeRequest)
	for input, want := range map[string]string{
		`{"uri":"@/a","method":"get","body":null,"headers":{"X-Try":null}}`: `GET /a` + defaults + `|""`,
		`{"http_request":{"uri":"@/a","method":"POST","headers":{"x-try":1},"body":{"id":9007199254740993}}}`: `POST /a` + defaults +
			`1|"{\"id\":9007199254740993}"`,
		`{"uri":" @/a","method":"PUT","contentType":"text/plain","accept":["a/b","c/d"],"body":"你"}`:                   `PUT /a|text/plain|a/b, c/d||"\u4f60"`,
		`{"uri":"@/a","method":"PUT","contentType":"a/b","headers":{"content-type":"c/d; charset=latin1"},"body":"é"}`: `PUT /a|c/d; charset=latin1|application/json||"\xe9"`,
		`{"uri":"@/王 a%2Fb?q=a%20b%26c&n=王 芳&p=5%&j={x}[1]#top","method":"GET"}`: `GET /%E7%8E%8B%20a%2Fb?q=a%20b%26c&n=%E7%8E%8B%20%E8%8A%B3&p=5%25&j=%7Bx%7D%5B1%5D` +
			defaults + `|""`,
		`{"uri":"@/a?redirect=302","method":"POST","body":"b"}`:                         `GET /moved||application/json||""`,
		`{"uri":"@/a?redirect=307","method":"POST","headers":{"X-Try":"k"},"body":"b"}`: `POST /moved` + defaults + `k|"b"`,
	} {
		f.wantBody(strings.ReplaceAll(input, `" @`, `" `+f.server.URL), quoted(want))
	}
}

func replyAsAsked(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	w.Header().Set("Content-Type", query.Get("type"))
	w.Header()["Date"] = nil
	if status, err := strconv.Atoi(query.Get("status")); err == nil {
		w.WriteHeader(status)
	}
	fmt.Fprint(w, query.Get("reply"))
}

func ask(pairs ...string) string {
	query := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		query.Set(pairs[i], pairs[i+1])
	}
	return `{"method":"GET","uri":"@/?` + query.Encode() + `"}`
}

func TestReplyBodies(t *testing.T) {
	f := newFixture(t, replyAsAsked)
	deep := strings.Repeat("[", jsonv.MaxDepth) + strings.Repeat("]", jsonv.MaxDepth)
	for reply, want := range map[string]string{
		" [1, 2]\n":                      `[1,2]`,
		`{"z":9007199254740993,"a":1.0}`: `{"z":9007199254740993,"a":1.0}`,
		"\uFEFF{}":                       `{}`,
		`42`:                             `42.0`,
		`1e999`:                          `"1e999"`,
		`3 items`:                        `"3 items"`,
		`true`:                           `"true"`,
		`"a"`:                            `"a"`,
		`{"a":`:                          `"{\"a\":"`,
		"已收到\xff":                        quoted("已收到\uFFFD"),
		``:                               `null`,
		deep:                             quoted(deep),
	} {
		f.wantBody(ask("type", "text/plain", "reply", reply), want)
	}
	f.wantBody(ask("type", "text/plain; charset=GBK", "reply", "\xc4\xe3"), `"你"`)
}

func TestOutputs(t *testing.T) {
	f := newFixture(t, replyAsAsked)
	const created = `{"response":{"statusCode":201,"reasonPhrase":"Created",` +
		`"headers":{"Content-Type":["a/b"],"Content-Length":["2"]},"body":{}}}`
	if got := f.run(ask("status", "201", "type", "a/b", "reply", "{}")); got.Failed || string(got.Output) != created {
		t.Errorf("got %s %s", got.Output, got.Reason)
	}
	got := f.wantFailure(ask("status", "404", "reply", "no-such-order"), "Failed to invoke HTTP task due to: 404 Not Found: no-such-order")
	if string(got.Output) != `{"response":"404 Not Found: no-such-order"}` {
		t.Errorf("got %s", got.Output)
	}
	f.wantFailure(ask("status", "304"), "304 Not Modified")
	f.wantFailure(ask("reply", strings.Repeat("x", 10_001)), "limit of 10000 bytes")
}

func TestCompressedReplies(t *testing.T) {
	f := newFixture(t, func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(r.URL.RawQuery)
		w.Header().Set("Content-Encoding", "gzip")
		packed := gzip.NewWriter(w)
		defer packed.Close()
		fmt.Fprint(packed, strings.Repeat("x", size))
	})
	f.wantBody(`{"uri":"@/?2","method":"GET","headers":{"Accept-Encoding":"gzip, br"}}`, `"xx"`)
	f.wantFailure(`{"uri":"@/?1000000","method":"GET"}`, "limit of 10000 bytes")
}

func TestBadInputSendsNothing(t *testing.T) {
	f := newFixture(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	for input, reason := range map[string]string{
		`{"method":"GET"}`:                                           "uri is missing",
		`{"uri":"@/"}`:                                               "method is missing",
		`{"uri":"@/","method":"G T"}`:                                "method is not",
		`{"uri":"orders/1","method":"GET"}`:                          "uri must start with http://",
		`{"http_request":"@/"}`:                                      "http_request must be an object",
		`{"uri":"@/","method":"GET","headers":[]}`:                   "headers must be an object",
		`{"uri":"@/","method":"GET","readTimeOut":"soon"}`:           "readTimeOut must be",
		`{"uri":"@/","method":"GET","connectionTimeOut":-1}`:         "connectionTimeOut must be",
		`{"uri":"@/","method":"GET","headers":{"A":"b\r\nEvil: c"}}`: `invalid header field value for "A"`,
	} {
		f.wantFailure(input, reason)
	}
}

func TestABrokenConnectionIsNotRetried(t *testing.T) {
	var dropped atomic.Int32
	f := newFixture(t, func(_ http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/drop" {
			dropped.Add(1)
			panic(http.ErrAbortHandler)
		}
	})
	for _, rest := range []string{`"method":"GET"`, `"method":"POST","body":"b","headers":{"Idempotency-Key":"k"}`} {
		dropped.Store(0)
		f.wantBody(`{"uri":"@/warm","method":"GET"}`, `null`)
		result := f.wantFailure(`{"uri":"@/drop?key=secret",`+rest+`}`, "Failed to invoke HTTP task due to: ")
		if dropped.Load() != 1 {
			t.Errorf("%s: sent %d times", rest, dropped.Load())
		}
		if strings.Contains(result.Reason+string(result.Output), "secret") {
			t.Errorf("the failure quotes the URI: %s", result.Reason)
		}
	}
}

func TestAnErrorReplyHidesValuesAndKeepsItsShape(t *testing.T) {
	f := newFixture(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusConflict)
		fmt.Fprint(w, `{"key": "a\/b\u002Bc", "account": 123456, "token": "fresh-one"}`)
	})
	run := func(accepted string) task.Result {
		request := requestOf(jsonv.NewDoc(fmt.Appendf(nil, `{"uri":%q,"method":"GET","acceptStatus":[%s]}`, f.server.URL, accepted)))
		request.Task.Masked, request.Redact = []string{"token"}, strings.NewReplacer("a/b+c", "***", "123456", "***").Replace
		return f.runner.Run(t.Context(), request)
	}
	if got := responseMember(run("409"), "body"); got != `{"key":"***","account":"***","token":"fresh-one"}` {
		t.Errorf("the accepted body is %s", got)
	}
	const want = `409 Conflict: {"key":"***","account":"***","token":"***"}`
	if got := run(""); !strings.HasSuffix(got.Reason, want) || string(got.Output) != `{"response":`+quoted(want)+`}` {
		t.Errorf("the failure is %q, with %s", got.Reason, got.Output)
	}
}

func TestEndlessRedirects(t *testing.T) {
	f := newFixture(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/", http.StatusFound) })
	f.wantFailure(`{"uri":"@/","method":"GET"}`, "more than 10 redirects")
}

func TestSilenceTimesOut(t *testing.T) {
	f := newFixture(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/body" {
			w.(http.Flusher).Flush()
		}
		<-r.Context().Done()
	})
	f.wantFailure(`{"uri":"@/","method":"GET","readTimeOut":50}`, "read timed out after 50 ms")
	f.wantFailure(`{"uri":"@/body","method":"GET","readTimeOut":"100"}`, "read timed out after 100 ms")

	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	result := f.runner.Run(ctx, requestOf(jsonv.NewObject("uri", f.server.URL, "method", "GET", "readTimeOut", jsonv.Int(0))))
	if !result.Failed || !strings.Contains(result.Reason, context.DeadlineExceeded.Error()) {
		t.Errorf("got %q, want the context's error", result.Reason)
	}
}

func TestAStalledHandshakeTimesOut(t *testing.T) {
	silent := httptest.NewUnstartedServer(nil) // listens, and never accepts
	defer silent.Close()
	newFixture(t, nil).wantFailure(`{"uri":"https://`+silent.Listener.Addr().String()+`","method":"GET","connectionTimeOut":50}`,
		"connect timed out after 50 ms")
}

func TestASteadyReplyOutlastsTheReadTimeout(t *testing.T) {
	f := newFixture(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		for range 25 {
			fmt.Fprint(w, "x")
			w.(http.Flusher).Flush()
			time.Sleep(100 * time.Millisecond)
		}
	})
	f.wantBody(`{"uri":"@/","method":"POST","readTimeOut":2000,"body":"`+strings.Repeat("b", 2*longUploadBytes)+`"}`, quoted(strings.Repeat("x", 25)))
}

func requestOf(input any) task.Request {
	return task.Request{Task: new(state.Task), Input: input, Redact: func(text string) string { return strings.ReplaceAll(text, "made-up", "***") }}
}
