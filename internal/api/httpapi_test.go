package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/wire"
)

func TestErrorsBecomeStatuses(t *testing.T) {
	for _, test := range []struct {
		err    error
		status int
	}{
		{fault.Invalid("why"), 400},
		{fault.NotFound("why"), 404},
		{fmt.Errorf("%w", fault.Conflict("why")), 409},
		{fault.New(fault.ErrTooLarge, "why"), 413},
		{fault.New(fault.ErrTooMany, "why"), 429},
		{errors.New("why"), 500},
		{fault.Unavailable("why"), 503},
		{context.DeadlineExceeded, 503},
	} {
		f := newFixture()
		f.engine.outcome = func(string) error { return test.err }
		reply, passing := f.send(request("PUT /api/workflow/w/pause")), test.status == 503
		wantReply(t, reply, fmt.Sprintf(`%d json {"status":%[1]d,"message":%q,"instance":"node","retryable":%t}`, test.status, test.err, passing))
		if (reply.Header().Get("Retry-After") != "") != passing || (f.log.Len() > 0) != (test.status == 500) {
			t.Errorf("%d: headers %v, log %q", test.status, reply.Header(), &f.log)
		}
	}
}

func TestAPanicIsLoggedAndAnswers500(t *testing.T) {
	f := newFixture()
	f.engine.outcome = func(string) error { panic("boom") }
	wantReply(t, f.send(request("GET /api/workflow/w")), `500 json {"status":500,"message":"internal error…`)
	wantReply(t, f.send(request(`POST /api/workflow/a/correlated | ["c"]`)), `500 json …`)
	if logged := strings.Count(f.log.String(), "panic=boom"); logged != 2 {
		t.Errorf("logged %d panics, want 2", logged)
	}
}

func TestAFailureAfterTheEffectSaysSoAndInvitesNoRepeat(t *testing.T) {
	for line, done := range map[string]string{
		"POST /api/workflow/execute/a+b/1 | {}":        "run id has started",
		"POST /api/workflow/w/state | {}":              "run w is updated",
		"POST /api/tasks/w/COMPLETED/signal/sync | {}": "the WAIT of run w is updated",
		"POST /api/tasks/w/r/COMPLETED/sync | {}":      "is updated",
	} {
		for status, cause := range map[int]error{503: fault.Unavailable("why"), 404: fault.NotFound("why")} {
			f, effects := newFixture(), 0
			f.engine.outcome = func(call string) error {
				if strings.HasPrefix(call, "Await") || strings.HasPrefix(call, "Workflow") {
					return cause
				}
				effects++
				return nil
			}
			reply := f.send(request(line))
			wantReply(t, reply, fmt.Sprintf(`%d json …%s, but…why…"retryable":false}`, status, done))
			if effects != 1 || reply.Header().Get("Retry-After") != "" {
				t.Errorf("%s: %d effects, and the headers %v", line, effects, reply.Header())
			}
		}
	}
}

func TestTheItemsOfAListShareTheLimitOnRecords(t *testing.T) {
	tasks := `{"tasks":[` + strings.Repeat("{},", wire.MaxRecords/2) + `{}]}`
	for route, item := range map[string]string{
		"POST /api/workflow/w/skills": tasks,
		"POST /api/signals":           `{"start":{"workflowDef":` + tasks + `}}`,
		"POST /api/signals?skills":    `{"name":"AddSkill","payload":` + tasks + `}`,
	} {
		wantReply(t, newFixture().send(request(route+" | ["+item+","+item+"]")), "400 json …the document passes the limit of 300000…")
	}
}

func TestAWrongMethodNamesTheRightOnes(t *testing.T) {
	if got := newFixture().send(request("PUT /api/workflow/w")).Header().Get("Allow"); got != "GET, POST, DELETE" {
		t.Errorf("Allow is %q", got)
	}
}

func TestAPlusIsTriedAsASpaceOnlyAfterTheLiteralName(t *testing.T) {
	for line, test := range map[string]struct {
		refusal error
		last    string
	}{
		"POST /api/workflow/a+b%2B | {}":   {fault.NotFound("unknown"), "Start a b+ null null 0 {}"},
		"PUT /api/workflow/w/skiptask/a+b": {fault.Invalid("unknown"), "Skip w a b {}"},
		"POST /api/workflow/a+b | {}":      {fault.Conflict("used key"), "Start a+b null null 0 {}"},
		"POST /api/workflow/c+d | {}":      {nil, "Start c+d null null 0 {}"},
	} {
		f := newFixture()
		f.engine.outcome = func(string) error { return test.refusal }
		f.send(request(line))
		if calls := f.engine.calls; len(calls) > 2 || calls[len(calls)-1] != test.last {
			t.Errorf("%s: the engine got %q", line, calls)
		}
	}
}

func TestContentTypes(t *testing.T) {
	for _, test := range []struct {
		line  string
		types []string
		want  string
	}{
		{"POST /api/workflow/a | {}", nil, "200 text id"},
		{"POST /api/workflow/a | {}", []string{"Application/JSON; charset=utf-8", "application/json"}, "200 text id"},
		{"POST /api/workflow/a | {}", []string{"application/x-www-form-urlencoded"}, "400 json …must be application/json…"},
		{"POST /api/tasks/t/log | line", []string{"text/plain"}, "200"},
	} {
		r := request(test.line)
		r.Header["Content-Type"] = test.types
		wantReply(t, newFixture().send(r), test.want)
	}
}

type spaces struct{ read int }

func (s *spaces) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = ' '
	}
	s.read += len(p)
	return len(p), nil
}

func TestALargeBodyIsRefusedWithoutReadingItAll(t *testing.T) {
	const maxBodyBytes = 32 << 20
	for length, mostRead := range map[int64]int{maxBodyBytes + 1: 0, -1: maxBodyBytes + 1} {
		endless := &spaces{}
		r := request("POST /api/workflow")
		r.Body, r.ContentLength = io.NopCloser(endless), length
		wantReply(t, newFixture().send(r), "413 json …32 MB (--max-body)…")
		if endless.read > mostRead {
			t.Errorf("Content-Length %d: read %d bytes", length, endless.read)
		}
	}
}

func TestABodyCutShortIsNotStored(t *testing.T) {
	f, r := newFixture(), request("PUT /api/environment/a")
	r.Body = io.NopCloser(io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF)))
	wantReply(t, f.send(r), "400 json …")
	wantReply(t, f.send(request("GET /api/environment")), "200 json []")
}

func TestTasksAreReleasedIfTheClientLeavesDuringAPoll(t *testing.T) {
	for line, want := range map[string]string{
		"GET /api/tasks/poll/pack":       "204",
		"GET /api/tasks/poll/batch/pack": "200 json []",
		`POST /api/tasks/update-v2 | {"workflowInstanceId":"w","taskId":"t","status":"FAILED"}`: "204",
	} {
		f := newFixture()
		ctx, leave := context.WithCancel(t.Context())
		f.engine.outcome = func(string) error { leave(); return nil }
		wantReply(t, f.send(request(line).WithContext(ctx)), want)
		leave()
		if !slices.Equal(f.engine.calls[1:], []string{"Release"}) {
			t.Errorf("%s: the engine got %q", line, f.engine.calls)
		}
	}
}

func TestBulkReportsEachItemApart(t *testing.T) {
	f := newFixture()
	f.engine.outcome = func(call string) error {
		switch call {
		case "Pause ended":
			return fault.Conflict("it has ended")
		case "Pause cursed":
			panic("boom")
		}
		return nil
	}
	wantReply(t, f.send(request(`PUT /api/workflow/bulk/pause | ["a","ended","cursed","b"]`)),
		`200 json {"bulkSuccessfulResults":["a","b"],"bulkErrorResults":{"ended":"it has ended","cursed":"internal error…"}}`)
}

func idList(n int) string {
	ids := make([]string, n)
	for i := range ids {
		ids[i] = fmt.Sprint(i)
	}
	return encoded(ids)
}

func TestBulkCallsAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, gate := newFixture(), make(chan struct{})
		wantReply(t, f.send(request("PUT /api/workflow/bulk/pause | "+idList(maxBulkIDs+1))), "400 json …")
		wantReply(t, f.send(request("POST /api/workflow/a/correlated | "+idList(maxPage+1))), "400 json …")

		var begun atomic.Int64
		f.engine.outcome = func(string) error { begun.Add(1); <-gate; return nil }
		go f.send(request("PUT /api/workflow/bulk/pause | " + idList(maxBulkIDs)))
		synctest.Wait()
		atOnce := begun.Load()
		close(gate)
		synctest.Wait()
		if atOnce != bulkWorkers || begun.Load() != maxBulkIDs {
			t.Errorf("%d calls at once and %d in all", atOnce, begun.Load())
		}
	})
}

func TestAnUnhealthyServerAnswers503(t *testing.T) {
	f := newFixture()
	f.Healthy = func(context.Context) error { return errors.New("no database") }
	wantReply(t, f.send(request("GET /health")), `503 json {"healthResults":[{"healthy":false,"errorMessage":"no database"}],…"healthy":false}`)
	wantReply(t, f.send(request("GET /actuator/health")), `503 json {"status":"DOWN"}`)
}

// net/http adds headers of its own, which a recorder does not show.
func TestEmptyRepliesOnTheWire(t *testing.T) {
	server := httptest.NewServer(newFixture())
	defer server.Close()
	for path, want := range map[string]string{"/api/workflow/w/retry": "204 [] []", "/api/tasks/t/log": "200 [] [0]"} {
		reply, err := server.Client().Post(server.URL+path, "application/json", strings.NewReader("{}"))
		if err != nil {
			t.Fatal(err)
		}
		_ = reply.Body.Close()
		if got := fmt.Sprint(reply.StatusCode, reply.Header["Content-Type"], reply.Header["Content-Length"]); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
