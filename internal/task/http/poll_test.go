package http

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/internal/task/outbound"
)

// answering replies with the status that is its path, and quotes the query.
func answering(requests *atomic.Int32) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		code, err := strconv.Atoi(r.URL.Path[1:])
		if err != nil {
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Location", "/200?"+r.URL.RawQuery)
		w.WriteHeader(code)
		fmt.Fprintf(w, `{"query":%q}`, r.URL.RawQuery)
	}
}

func TestAnAcceptedStatusEndsTheCall(t *testing.T) {
	var requests atomic.Int32
	f := newFixture(t, answering(&requests))
	for input, want := range map[string]string{
		`{"uri":"@/404","method":"GET","acceptStatus":[409,"404"]}`:            "404",
		`{"uri":"@/201","method":"GET","acceptStatus":[404]}`:                  "201",
		`{"uri":"@/302","method":"GET","acceptStatus":302}`:                    "302",
		`{"http_request":{"uri":"@/503","method":"GET","acceptStatus":[503]}}`: "503",
		`{"http_request":{"uri":"@/409","method":"GET"},"acceptStatus":[409]}`: "409",
	} {
		requests.Store(0)
		if result := f.run(input); result.Failed || responseMember(result, "statusCode") != want || requests.Load() != 1 {
			t.Errorf("%s gave %s %s after %d requests", input, result.Output, result.Reason, requests.Load())
		}
	}
	if got := f.run(`{"uri":"@/409?key=made-up","method":"GET","acceptStatus":[409]}`); got.Failed || strings.Contains(string(got.Output), "made-up") {
		t.Errorf("an error that quotes a secret was stored as %s", got.Output)
	}
	f.wantFailure(`{"uri":"@/500","method":"GET","acceptStatus":[404]}`, "500 Internal Server Error")
	f.wantFailure(`{"uri":"@/404","method":"GET","acceptStatus":["4xx"]}`, "acceptStatus must be a list of statuses")
}

// poll makes the poll that follows so many others. The condition's source stands for its result.
func (f fixture) poll(rounds int, path, condition, more string) task.Result {
	input := fmt.Sprintf(`{"http_request":{"uri":%q,"method":"GET","terminationCondition":%q%s}}`, f.server.URL+path, condition, more)
	return Poll{f.runner}.Run(f.t.Context(), task.Request{
		Task: &state.Task{TaskDetail: state.TaskDetail{Rounds: rounds}}, Input: jsonv.NewDoc([]byte(input)),
		Redact: func(text string) string { return strings.ReplaceAll(text, "made-up", "***") },
		Eval: func(_ context.Context, script eval.Request) (jsonv.Raw, error) {
			switch script.Source {
			case "throws":
				return nil, &eval.Error{Kind: eval.Thrown, Message: "no luck"}
			case "outage":
				return nil, errors.New("no script process")
			}
			return jsonv.Raw(script.Source), nil
		},
	})
}

func TestWhatAPollLeadsTo(t *testing.T) {
	var requests atomic.Int32
	f := newFixture(t, answering(&requests))
	for _, c := range []struct {
		rounds                int
		path, condition, more string
		again                 time.Duration
		failure               string
	}{
		{0, "/200", "true", "", 0, ""},
		{999, "/404", "1", "", 0, ""},
		{0, "/503", "false", "", time.Minute, ""},
		{5, "/200", "0", `,"pollingInterval":0`, time.Second, ""},
		{2, "/200", "0", `,"pollingInterval":"5","pollingStrategy":"linear_backoff"`, 15 * time.Second, ""},
		{0, "/200", "0", `,"pollingInterval":5,"pollingStrategy":"EXPONENTIAL_BACKOFF"`, 5 * time.Second, ""},
		{3, "/200", "0", `,"pollingInterval":5,"pollingStrategy":"EXPONENTIAL_BACKOFF"`, 40 * time.Second, ""},
		{998, "/200", "0", `,"pollingStrategy":"EXPONENTIAL_BACKOFF"`, maxTimeout, ""},
		{0, "/hang-up", "true", "", time.Minute, ""},
		{999, "/200", "false", "", 0, "Gave up at maxPollCount. Poll 1000 of 1000: the reply 200 OK did not meet"},
		{1, "/hang-up", "true", `,"maxPollCount":2`, 0, "Gave up at maxPollCount. Poll 2 of 2"},
		{0, "/200", "-1", "", 0, "gave -1"},
		{0, "/200", `"true"`, "", 0, "but gave a string"},
		{0, "/200", "null", "", 0, "but gave null or undefined"},
		{0, "/200", "throws", "", 0, "failed on the reply 200 OK: no luck"},
		{0, "/200?" + strings.Repeat("x", 10_000), "false", "", 0, "--max-http-response"},
	} {
		requests.Store(0)
		got := f.poll(c.rounds, c.path, c.condition, c.more)
		if got.Again != c.again || got.Failed != (c.failure != "") || !strings.Contains(got.Reason, c.failure) || requests.Load() != 1 {
			t.Errorf("%.200v: got %v, %v, %q after %d requests", c, got.Again, got.Failed, got.Reason, requests.Load())
		}
	}
	for more, reason := range map[string]string{
		`,"pollingStrategy":"RANDOM"`: "pollingStrategy must be one of", `,"pollingInterval":"1m"`: "pollingInterval must be", `,"maxPollCount":0`: "maxPollCount must be",
	} {
		if got := f.poll(0, "/200", "true", more); !got.Failed || !strings.Contains(got.Reason, reason) {
			t.Errorf("%s: got %q", more, got.Reason)
		}
	}
	if got := f.poll(0, "/200", "outage", ""); got.Failed || got.Requeue == nil {
		t.Errorf("the node's own trouble gave %+v", got)
	}
	if got := f.poll(0, "/401?key=made-up", "false", ""); strings.Contains(string(got.Output), "made-up") || responseMember(got, "body") != `{"query":"key=***"}` {
		t.Errorf("an error reply was stored as %s", got.Output)
	}
	rules, _ := outbound.Parse(nil, []string{"127.0.0.1"})
	f.runner = New(Options{Outbound: rules})
	if got := f.poll(0, "/200", "true", ""); !got.Failed || !strings.Contains(got.Reason, "--outbound-deny") {
		t.Errorf("a denied address gave %+v", got)
	}
}
