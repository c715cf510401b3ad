package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/iotest"
	"testing/synctest"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/route"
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
		f := newFixture(t)
		f.before = func(*route.Request) error { return test.err }
		reply, passing := f.send(request("PUT /api/workflow/w/pause")), test.status == 503
		wantReply(t, reply, fmt.Sprintf(`%d json {"status":%[1]d,"message":%q,"instance":"node","retryable":%t}`, test.status, test.err, passing))
		if (reply.Header().Get("Retry-After") != "") != passing || (f.log.Len() > 0) != (test.status == 500) {
			t.Errorf("%d: headers %v, log %q", test.status, reply.Header(), &f.log)
		}
	}
}

func TestAPanicIsLoggedAndAnswers500(t *testing.T) {
	f := newFixture(t)
	f.before = func(*route.Request) error { panic("boom") }
	wantReply(t, f.send(request("GET /api/workflow/w")), `500 json {"status":500,"message":"internal error…`)
	wantReply(t, f.send(request(`POST /api/workflow/a/correlated | ["c"]`)), `500 json …`)
	if logged := strings.Count(f.log.String(), "panic=boom"); logged != 2 {
		t.Errorf("logged %d panics, want 2", logged)
	}
}

// failingOutput fails the read of a run.
type failingOutput struct {
	route.Output
	cause error
}

func (o failingOutput) ReserveRows(int) (func(), error) { return nil, o.cause }

func TestAFailureAfterTheEffectSaysSoAndInvitesNoRepeat(t *testing.T) {
	f := newFixture(t)
	f.must(`POST /api/metadata/workflow | {"name":"a+b","tasks":[{"name":"w","taskReferenceName":"r+s","type":"WAIT"}]}`)
	for line, done := range map[string]string{
		"POST /api/workflow/execute/a+b/1 | {}":        "run … has started",
		"POST /api/workflow/$/state | {}":              "run $ is updated",
		"POST /api/tasks/$/COMPLETED/signal/sync | {}": "the WAIT of run $ is updated",
		"POST /api/tasks/$/r+s/COMPLETED/sync | {}":    "task … is updated",
	} {
		for status, cause := range map[int]error{503: fault.Unavailable("why"), 404: fault.NotFound("why")} {
			f.before = nil
			withID := strings.NewReplacer("$", f.must("POST /api/workflow/a+b | {}"))
			f.before = func(r *route.Request) error {
				r.Out = failingOutput{r.Out, cause}
				return nil
			}
			reply := f.send(request(withID.Replace(line)))
			wantReply(t, reply, fmt.Sprintf(`%d json …%s, but…why…"retryable":false}`, status, withID.Replace(done)))
			if f.handled.Load() != 1 || reply.Header().Get("Retry-After") != "" {
				t.Errorf("%s: handled %d times, and the headers %v", line, f.handled.Load(), reply.Header())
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
		wantReply(t, newFixture(t).send(request(route+" | ["+item+","+item+"]")), "400 json …the document passes the limit of 300000…")
	}
}

func TestAWrongMethodNamesTheRightOnes(t *testing.T) {
	if got := newFixture(t).send(request("PUT /api/workflow/w")).Header().Get("Allow"); got != "GET, POST, DELETE" {
		t.Errorf("Allow is %q", got)
	}
}

func TestAPlusIsTriedAsASpaceOnlyAfterTheLiteralName(t *testing.T) {
	f := newFixture(t)
	for _, name := range []string{"a b+", "c+d", "c d"} {
		f.define(name)
	}
	for path, want := range map[string]string{"a+b%2B": "a b+", "c+d": "c+d"} {
		id := f.must("POST /api/workflow/" + path + " | {}")
		wantReply(t, f.send(request("GET /api/workflow/"+id)), `200 json …"workflowName":"`+want+`"…`)
	}
	const keyed = ` | {"idempotencyKey":"k","idempotencyStrategy":"FAIL"}`
	f.must(`POST /api/workflow | {"name":"c+d","idempotencyKey":"k"}`)
	wantReply(t, f.send(request("POST /api/workflow/execute/c+d/1"+keyed)), "409 json …")
	if f.handled.Load() != 1 {
		t.Error("a conflict was tried again")
	}
}

func TestContentTypes(t *testing.T) {
	f := newFixture(t)
	_, taskID := f.begin("a")
	for _, test := range []struct {
		line  string
		types []string
		want  string
	}{
		{"POST /api/workflow/a | {}", nil, "200 text …"},
		{"POST /api/workflow/a | {}", []string{"Application/JSON; charset=utf-8", "application/json"}, "200 text …"},
		{"POST /api/workflow/a | {}", []string{"application/x-www-form-urlencoded"}, "400 json …must be application/json…"},
		{"POST /api/tasks/" + taskID + "/log | line", []string{"text/plain"}, "200"},
	} {
		r := request(test.line)
		r.Header["Content-Type"] = test.types
		wantReply(t, f.send(r), test.want)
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
		wantReply(t, newFixture(t).send(r), "413 json …32 MB (--max-body)…")
		if endless.read > mostRead {
			t.Errorf("Content-Length %d: read %d bytes", length, endless.read)
		}
	}
}

func TestABodyCutShortIsNotStored(t *testing.T) {
	f, r := newFixture(t), request("PUT /api/environment/a")
	r.Body = io.NopCloser(io.MultiReader(strings.NewReader("half"), iotest.ErrReader(io.ErrUnexpectedEOF)))
	wantReply(t, f.send(r), "400 json …")
	wantReply(t, f.send(request("GET /api/environment")), "200 json []")
}

func TestTasksAreReleasedIfTheClientLeavesDuringAPoll(t *testing.T) {
	for line, want := range map[string]string{"GET /api/tasks/poll/pack": "204", "GET /api/tasks/poll/batch/pack": "200 json []", "POST /api/tasks/update-v2": "204"} {
		f := newFixture(t)
		runID, taskID := f.begin("pack")
		f.must("GET /api/tasks/poll/pack")
		_, next := f.begin("pack")
		ctx, leave := context.WithCancel(t.Context())
		f.onClaim.Store(&leave)
		wantReply(t, f.send(request(line+result(runID, taskID, "COMPLETED")).WithContext(ctx)), want)
		wantReply(t, f.send(request("GET /api/tasks/poll/batch/pack?timeout=5000")), `200 json [{…"taskId":"`+next+`"…}]`)
	}
}

func inBulk(act func(id string) error) route.Route {
	return route.TakesAndWrites("PUT /bulk", route.Operator, "", route.ForEachID(func(_ *route.Request, id string) error { return act(id) }))
}

func TestBulkReportsEachItemApart(t *testing.T) {
	f := newFixture(t, inBulk(func(id string) error {
		switch id {
		case "ended":
			return fault.Conflict("it has ended")
		case "cursed":
			panic("boom")
		}
		return nil
	}))
	wantReply(t, f.send(request(`PUT /bulk | ["a","ended","cursed","b"]`)),
		`200 json {"bulkSuccessfulResults":["a","b"],"bulkErrorResults":{"ended":"it has ended","cursed":"internal error…"}}`)
	if logged := strings.Count(f.log.String(), "panic=boom"); logged != 1 {
		t.Errorf("logged %d panics, want 1", logged)
	}
}

func idList(n int) string {
	ids := make([]string, n)
	for i := range ids {
		ids[i] = fmt.Sprint(i)
	}
	return `["` + strings.Join(ids, `","`) + `"]`
}

func TestBulkCallsAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const maxBulkIDs, bulkWorkers = 1000, 16
		var begun atomic.Int64
		proceed := make(chan struct{})
		f := newFixture(t, inBulk(func(string) error { begun.Add(1); <-proceed; return nil }))
		wantReply(t, f.send(request("PUT /api/workflow/bulk/pause | "+idList(maxBulkIDs+1))), "400 json …")
		wantReply(t, f.send(request("POST /api/workflow/a/correlated | "+idList(route.MaxList+1))), "400 json …")

		go f.send(request("PUT /bulk | " + idList(maxBulkIDs)))
		synctest.Wait()
		atOnce := begun.Load()
		close(proceed)
		synctest.Wait()
		if atOnce != bulkWorkers || begun.Load() != maxBulkIDs {
			t.Errorf("%d calls at once and %d in all", atOnce, begun.Load())
		}
	})
}

// net/http adds headers of its own, which a recorder does not show.
func TestEmptyRepliesOnTheWire(t *testing.T) {
	f := newFixture(t)
	runID, taskID := f.begin("a")
	server := httptest.NewServer(f)
	defer server.Close()
	for path, want := range map[string]string{"/api/workflow/" + runID + "/resetcallbacks": "204 [] []", "/api/tasks/" + taskID + "/log": "200 [] [0]"} {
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

func TestAnOversizedResultFailsItsAttempt(t *testing.T) {
	f := newFixture(t)
	f.Limits.Body = 1 << 10
	output := `{"text":"` + strings.Repeat("x", 2<<10) + `"}`
	for _, line := range []string{`POST /api/tasks | {"outputData":` + output + `,"taskId":"TASK"}`, "POST /api/tasks/RUN/r/COMPLETED | " + output} {
		runID, taskID := f.begin("pack")
		f.must("GET /api/tasks/poll/pack")
		wantReply(t, f.send(request(strings.NewReplacer("RUN", runID, "TASK", taskID).Replace(line))), "413 json …")
		wantReply(t, f.send(request("GET /api/tasks/"+taskID)), `200 json …"status":"FAILED…result was refused…`)
		f.must("DELETE /api/workflow/" + runID)
	}
}

func TestAnEditCanAskForTheStateThatItRead(t *testing.T) {
	f := newFixture(t)
	f.must("PUT /api/environment/a | 1")
	tag := f.send(request("GET /api/environment/a")).Header().Get("ETag")
	for _, test := range []struct{ match, want string }{{"", "400 json …If-Match is empty…"}, {tag, "200"}, {tag, "412 json …"}} {
		r := request("PUT /api/environment/a | 2")
		r.Header.Set("If-Match", test.match)
		wantReply(t, f.send(r), test.want)
	}
}

func TestARouteCannotBeDeclaredTwice(t *testing.T) {
	defer func() {
		if cause := recover(); cause != "GET /health is declared twice" {
			t.Errorf("got %v", cause)
		}
	}()
	New(Options{Routes: []route.Route{route.Does("GET /health", route.Anyone, "", nil)}})
}
