package api

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"

	"golang.org/x/sync/semaphore"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/route"
)

// stall makes a request that stays in its handler until the bubble's test ends it.
func (f *fixture) stall(line string) (end func()) {
	proceed := make(chan struct{})
	f.before = func(r *route.Request) error {
		_, err := r.Body()
		<-proceed
		return err
	}
	go f.send(request(line))
	synctest.Wait()
	f.before = nil
	return func() {
		close(proceed)
		synctest.Wait()
	}
}

func wantOverload(t *testing.T, f *fixture, line, setting string) {
	t.Helper()
	reply := f.send(request(line))
	wantReply(t, reply, "429 json …("+setting+`)…"retryable":true}`)
	if reply.Header().Get("Retry-After") == "" {
		t.Error("there is no Retry-After")
	}
}

func TestTooManyRequestsGet429ButResultsAndHealthPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		runID, taskID := f.begin("a")
		f.Limits.Requests = 1
		end := f.stall("GET /api/tasks/poll/batch/pack?timeout=0")
		wantOverload(t, f, "GET /api/tasks/poll/pack", "--max-requests")
		wantOverload(t, f, "POST /api/workflow/a | {}", "--max-requests")
		if f.handled.Load() > 0 {
			t.Error("a refused request was handled")
		}
		wantReply(t, f.send(request("POST /api/tasks"+result(runID, taskID, "FAILED"))), "200 text "+taskID)
		wantReply(t, f.send(request("GET /health")), "200 json …")
		end()
		wantReply(t, f.send(request("POST /api/workflow/a | {}")), "200 text …")
	})
}

func TestANamespaceGetsItsPartOfALimitThatAnotherHasFilled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.Limits.Requests = 2
		var other namespaceLoad
		f.load.requests.add(&other.requests, 2)
		end := f.stall("GET /api/tasks/poll/batch/pack?timeout=0")
		if held := f.defaultLoad.requests.Load(); held != 1 {
			t.Errorf("it got %d requests in, want its half", held)
		}
		wantOverload(t, f, "GET /api/tasks/poll/pack", "--max-requests")
		end()
	})
}

func TestNamespacesTakeTurnsAtMemoryForReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		memory, order := semaphore.NewWeighted(1), ""
		var turns [2]turnstile
		memory.TryAcquire(1)
		for _, namespace := range []int{0, 0, 0, 1} {
			go func() {
				if turns[namespace].acquire(t.Context(), memory, 1) == nil {
					order += "ab"[namespace : namespace+1]
				}
			}()
			synctest.Wait()
		}
		for range 4 {
			memory.Release(1)
			synctest.Wait()
		}
		if order != "abaa" {
			t.Errorf("they were served in the order %s", order)
		}
	})
}

func TestLargeBodiesShareOneBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.define("a")
		f.Limits.RequestMemory = 100 << 10
		large := `POST /api/workflow/a | {"a":"` + strings.Repeat("x", 200<<10) + `"}`
		end := f.stall(large)
		wantOverload(t, f, large, "--max-request-memory")
		wantReply(t, f.send(request("POST /api/workflow/a | {}")), "200 text …")
		end()
		wantReply(t, f.send(request(large)), "200 text …")
		if held := f.load.bodies.total.Load() + f.load.requests.total.Load(); held != 0 {
			t.Errorf("%d is still counted", held)
		}
	})
}

// slowReader takes a reply only once it is closed.
type slowReader struct {
	http.ResponseWriter
	proceed chan struct{}
}

func (s slowReader) Write(p []byte) (int, error) {
	<-s.proceed
	return len(p), nil
}

func TestLargeRepliesShareOneBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(t)
		f.Limits.RequestMemory = maxPooledBytes
		f.send(request("PUT /api/environment/a | " + strings.Repeat("x", maxPooledBytes+1)))
		slow := slowReader{httptest.NewRecorder(), make(chan struct{})}
		go f.ServeHTTP(slow, request("GET /api/environment/a"))
		synctest.Wait()
		wantOverload(t, f, "GET /api/environment/a", "--max-request-memory")
		close(slow.proceed)
		synctest.Wait()
		wantReply(t, f.send(request("GET /api/environment/a")), "200 text xxx…")
	})
}

func TestTheGoClientWaitsOutAnOverload(t *testing.T) {
	f := newFixture(t)
	runID, _ := f.begin("a")
	f.must("DELETE /api/workflow/" + runID)
	f.handled.Store(0)
	f.load.requests.add(&f.defaultLoad.requests, int64(f.Limits.Requests))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.ServeHTTP(w, r)
		f.load.requests.add(&f.defaultLoad.requests, -f.defaultLoad.requests.Load())
	}))
	defer server.Close()
	c, err := client.New(server.URL)
	if err == nil {
		defer c.Close()
		err = c.Retry(t.Context(), runID) // a call that is not repeated after any other failure
	}
	if err != nil || f.handled.Load() != 1 {
		t.Errorf("got %v, and it was handled %d times", err, f.handled.Load())
	}
}
