package mcp

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/outbound"
	"github.com/attacca-engine/attacca/model"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func runAttempt(t *testing.T, attempt *state.Task, url, members string, deny ...string) task.Result {
	rules, err := outbound.Parse([]string{"127.0.0.1"}, deny)
	if err != nil {
		t.Fatal(err)
	}
	call := New(rules, "test")
	call.pauses = backoff.Policy{First: time.Millisecond, Longest: time.Millisecond}
	input := jsonv.Raw(fmt.Sprintf(`{"mcpServer":%q%s}`, url, members))
	return call.Run(t.Context(), task.Request{Task: attempt, Input: input, Redact: func(text string) string { return text },
		Intend: func(string, []byte) (bool, error) { return attempt.Status != model.TaskCanceled, nil }})
}

func list(t *testing.T, url string) task.Result {
	return runAttempt(t, &state.Task{Type: model.TypeListMCPTools}, url, "")
}

func call(t *testing.T, url, members string) task.Result {
	return runAttempt(t, &state.Task{Type: model.TypeCallMCPTool}, url, members)
}

func wantOutput(t *testing.T, got task.Result, want string) {
	t.Helper()
	if got.Failed || string(got.Output) != want {
		t.Errorf("got %s %s\nwant %s", got.Reason, got.Output, want)
	}
}

func wantFailure(t *testing.T, got task.Result, reason string, inDoubt bool) {
	t.Helper()
	if !got.Failed || !strings.Contains(got.Reason, reason) || got.InDoubt != inDoubt {
		t.Errorf("got %q %.200s, in doubt %v; want %q, in doubt %v", got.Reason, got.Output, got.InDoubt, reason, inDoubt)
	}
}

// official returns a server of the official SDK, with two tools on a page, and counts the calls of its tools.
func official(options *sdk.StreamableHTTPOptions) (http.HandlerFunc, *atomic.Int64) {
	calls := new(atomic.Int64)
	server := sdk.NewServer(&sdk.Implementation{Name: "depot", Version: "1"}, &sdk.ServerOptions{PageSize: 2})
	echo := func(_ context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		calls.Add(1)
		return &sdk.CallToolResult{
			Content: []sdk.Content{&sdk.TextContent{Text: string(request.Params.Arguments)}}, StructuredContent: request.Params.Arguments,
			IsError: request.Params.Name == "fail",
		}, nil
	}
	schema := json.RawMessage(`{"type":"object","properties":{"z":{"maximum":9007199254740993},"a":{}}}`)
	server.AddTool(&sdk.Tool{Name: "echo", Description: "Echoes", InputSchema: schema}, echo)
	server.AddTool(&sdk.Tool{Name: "fail", InputSchema: schema}, echo)
	server.AddTool(&sdk.Tool{Name: "look", InputSchema: schema, Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true}}, echo)
	return sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, options).ServeHTTP, calls
}

// onCall lets a test answer the tool calls that a handler would get.
func onCall(handler, instead http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		if strings.Contains(string(body), methodCall) {
			instead(w, r)
			return
		}
		handler(w, r)
	}
}

// bareServer knows only one method.
func bareServer(method, result string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		_ = json.NewDecoder(r.Body).Decode(&request)
		w.Header().Set("Content-Type", "application/json")
		if request.Method != method {
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"error":{"code":-32601,"message":"no such method"}}`, request.ID)
			return
		}
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, request.ID, result)
	}
}

func TestAServerOfTheOfficialSDK(t *testing.T) {
	for name, options := range map[string]*sdk.StreamableHTTPOptions{"defaults": nil, "JSON": {JSONResponse: true}, "stateless": {Stateless: true}} {
		t.Run(name, func(t *testing.T) {
			handler, calls := official(options)
			url := serve(t, handler)
			listed := list(t, url)
			first := `{"tools":[{"name":"echo","description":"Echoes","inputSchema":{"type":"object","properties":{"z":{"maximum":9007199254740993},"a":{}}}},`
			if !strings.HasPrefix(string(listed.Output), first) || !strings.Contains(string(listed.Output), `"name":"look"`) {
				t.Errorf("listed %s %s", listed.Reason, listed.Output)
			}
			const exact = `{"z":9007199254740993,"a":1.50}`
			echoed := fmt.Sprintf(`{"content":[{"type":"text","text":%q,"parsed":%s}],"structuredContent":%[2]s`, exact, exact)
			wantOutput(t, call(t, url, `,"method":"echo","arguments":`+exact+`,"other":1`), echoed+"}")
			wantOutput(t, call(t, url, `,"z":9007199254740993,"method":"echo","a":1.50,"__index":3`), echoed+"}")
			wantOutput(t, call(t, url, `,"method":"fail","arguments":`+exact), echoed+`,"isError":true}`)
			if got := call(t, url, `,"method":"ehco"`); !got.Failed || !strings.Contains(got.Reason, "ehco") || got.InDoubt || calls.Load() != 3 {
				t.Errorf("after %d calls, an unknown tool gave %+v", calls.Load(), got)
			}
		})
	}
}

func TestASessionStatesItsVersionAndIsClosed(t *testing.T) {
	handler, _ := official(nil)
	closed := make(chan string, 1)
	call(t, serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodDelete {
			closed <- r.Header.Get(versionHeader)
		}
		handler(w, r)
	}), `,"method":"echo"`)
	if version := <-closed; version == "" {
		t.Error("the session's requests have no version")
	}
}

func TestAServerWithoutAHandshakeGetsABareCall(t *testing.T) {
	const result = `{"content":[{"type":"text","text":"[1"},{"type":"hologram","data":"AA=="}]}`
	const want = `{"content":[{"type":"text","text":"[1","parsed":"[1"},{"type":"hologram","data":"AA=="}]}`
	wantOutput(t, call(t, serve(t, bareServer(methodCall, result)), `,"method":"x"`), want)
	for _, status := range []int{http.StatusBadRequest, http.StatusInternalServerError} {
		refuse := func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }
		wantOutput(t, call(t, serve(t, onCall(refuse, bareServer(methodCall, result))), `,"method":"x"`), want)
	}
	wantOutput(t, call(t, serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"jsonrpc":"2.0","id":"always","result":%s}`, result)
	}), `,"method":"x"`), want)
	wantOutput(t, list(t, serve(t, bareServer(methodList, `{"tools":[]}`))), `{"tools":[]}`)
}

func TestALargeEventIsTakenWhileItsStreamStaysOpen(t *testing.T) {
	handler, _ := official(nil)
	text := strings.Repeat("x", 100_000)
	url := serve(t, onCall(handler, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, ": hello\r\n\r\ndata: {\"jsonrpc\":\"2.0\",\"id\":1,\r\ndata: \"result\":{\"structuredContent\":{\"a\":%q}}}\r\n\r\n", text)
		w.(http.Flusher).Flush()
		select {
		case <-r.Context().Done():
		case <-t.Context().Done():
		}
	}))
	wantOutput(t, call(t, url, `,"method":"echo"`), `{"content":[],"structuredContent":{"a":"`+text+`"}}`)
}

func TestLimits(t *testing.T) {
	large := `{"content":[{"type":"text","text":"` + strings.Repeat("x", maxReplyBytes) + `"}]}`
	wantFailure(t, call(t, serve(t, bareServer(methodCall, large)), `,"method":"x"`), "limit of 10 MiB", true)
	deep := `{"structuredContent":` + strings.Repeat("[", 40) + strings.Repeat("]", 40) + `}`
	wantFailure(t, call(t, serve(t, bareServer(methodCall, deep)), `,"method":"x"`), "32 levels", true)
	wantFailure(t, list(t, serve(t, bareServer(methodList, `{"tools":[],"nextCursor":"again"}`))), "repeats a page", false)
}

func TestAToolCallThatMayHaveRunIsSentOnce(t *testing.T) {
	for name, answer := range map[string]http.HandlerFunc{
		"EOF":       func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"503":       func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "busy", http.StatusServiceUnavailable) },
		"See Other": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/result", http.StatusSeeOther) },
		"without response": func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
		},
	} {
		handler, _ := official(&sdk.StreamableHTTPOptions{JSONResponse: true})
		var sent atomic.Int64
		url := serve(t, onCall(handler, func(w http.ResponseWriter, r *http.Request) { sent.Add(1); answer(w, r) }))
		// With this header, net/http would repeat a request whose connection breaks.
		wantFailure(t, call(t, url, `,"method":"echo","headers":{"Idempotency-Key":"k"}`), name, true)
		if sent.Load() != 1 {
			t.Errorf("%s: sent %d times", name, sent.Load())
		}
	}
}

func TestWhatHasNotRunIsRepeated(t *testing.T) {
	handler, calls := official(nil)
	var requests, toolCalls atomic.Int64
	url := serve(t, onCall(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1) <= 2 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		handler(w, r)
	}, func(w http.ResponseWriter, r *http.Request) {
		if toolCalls.Add(1) == 1 {
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		handler(w, r)
	}))
	if got := call(t, url, `,"method":"echo"`); got.Failed || calls.Load() != 1 {
		t.Errorf("%d calls gave %+v", calls.Load(), got)
	}
	denied := serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "bad token", http.StatusUnauthorized) })
	wantFailure(t, call(t, denied, `,"method":"echo"`), "401 Unauthorized: bad token", false)
}

func TestAfterACrashOnlyAHarmlessToolIsCalledAgain(t *testing.T) {
	handler, calls := official(nil)
	url := serve(t, handler)
	lapsed := &state.Task{Type: model.TypeCallMCPTool, PollCount: 2}
	lapsed.Intent = &state.Intent{Claim: 1}
	unreachable := serve(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) })
	wantFailure(t, runAttempt(t, lapsed, unreachable, `,"method":"echo"`), "502", true)
	if got := runAttempt(t, &state.Task{Type: model.TypeCallMCPTool, Status: model.TaskCanceled}, url, `,"method":"echo"`); !got.Retry {
		t.Errorf("a claim that no longer stands gave %+v", got)
	}
	if got := runAttempt(t, lapsed, url, `,"method":"echo"`); !got.Terminal || calls.Load() != 0 {
		t.Errorf("%d calls gave %+v", calls.Load(), got)
	}
	for _, members := range []string{`,"method":"look"`, `,"method":"echo","idempotent":true`} {
		wantOutput(t, runAttempt(t, lapsed, url, members), `{"content":[{"type":"text","text":"{}","parsed":{}}],"structuredContent":{}}`)
	}
}

func TestARetryTakesAnAnswerThatCameLate(t *testing.T) {
	url := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was made") })
	retry := &state.Task{Type: model.TypeCallMCPTool}
	retry.Intent = &state.Intent{Made: true}
	wantOutput(t, New(outbound.Rules{}, "test").Run(t.Context(), task.Request{
		Task: retry, Input: jsonv.NewObject("mcpServer", url, "method", "pay"),
		Previous: func() (*jsonv.Doc, error) { return jsonv.NewDoc([]byte(`{"content":[]}`)), nil },
	}), `{"content":[]}`)
}

func TestRedirectsAndOutboundRules(t *testing.T) {
	handler, _ := official(nil)
	var reached atomic.Int64
	target := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/mcp/" {
			http.Redirect(w, r, "/mcp/", http.StatusFound)
			return
		}
		if r.Method == http.MethodPost {
			reached.Add(1)
		}
		handler(w, r)
	})
	other := serve(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, target, http.StatusTemporaryRedirect)
	})
	const keyed = `,"method":"echo","headers":{"X-Key":"secret"}`
	wantFailure(t, call(t, other, keyed), "another origin", false)
	wantFailure(t, call(t, strings.Replace(other, "//", "//user:secret@", 1), `,"method":"echo"`), "another origin", false)
	for _, url := range []string{target, other} {
		got := runAttempt(t, &state.Task{Type: model.TypeListMCPTools}, url, "", strings.TrimPrefix(target, "http://"))
		wantFailure(t, got, "--outbound-deny", false)
	}
	if reached.Load() != 0 {
		t.Errorf("%d requests got through", reached.Load())
	}
	for url, members := range map[string]string{target: keyed, other: `,"method":"echo"`} {
		if got := call(t, url, members); got.Failed {
			t.Error(got.Reason)
		}
	}
	loop := serve(t, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/", http.StatusPermanentRedirect) })
	wantFailure(t, list(t, loop), "more than 5 redirects", false)
}

func TestBadInputIsTerminal(t *testing.T) {
	url := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was made") })
	for want, got := range map[string]task.Result{
		"mcpServer must":  call(t, "npx server", `,"method":"x"`),
		"method must":     call(t, url, ""),
		"arguments must":  call(t, url, `,"method":"x","arguments":[1]`),
		"headers must":    call(t, url, `,"method":"x","headers":"a"`),
		`"A" has a chara`: call(t, url, `,"method":"x","headers":{"A":"1\r\nB: 2"}`),
	} {
		if !got.Terminal || !strings.Contains(got.Reason, want) {
			t.Errorf("got %+v, want %q", got, want)
		}
	}
}
