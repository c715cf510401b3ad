package workers

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/model"
)

func aStoppedWorkerHandsBack(t *testing.T, r rig) {
	r.defineProbe(3600)
	slow := probe{Save: map[string]any{"row": 7}, Began: r.file(), Until: r.file(), Stopped: r.file()}
	quick := probe{Began: r.file(), Until: r.file()}
	slowID, quickID := r.start("probe", slow), r.start("probe", quick)
	old := r.with("WORKER_ID=old", "WORKER_CONCURRENCY=2", "WORKER_GRACE_MS=3000").spawn("work")
	r.awaitFile(slow.Began)
	r.awaitFile(quick.Began)
	waitingID := r.start("probe", probe{})
	time.Sleep(300 * time.Millisecond) // in which a worker that oversteps its slots would claim it
	r.equal("the task for which there is no slot", r.attempts(waitingID)[0].Status, "SCHEDULED")

	old.Signal(syscall.SIGTERM)
	time.Sleep(300 * time.Millisecond)
	touch(quick.Until)
	r.equal("the worker of the task that ends within the grace", r.ends(quickID, completed).WorkerID, "old")
	if code := old.Wait(); code != 0 && code != 128+int(syscall.SIGTERM) || !exists(slow.Stopped) {
		t.Errorf("the worker exited with %d, and its function was told to stop: %t", code, exists(slow.Stopped))
	}

	r.with("WORKER_ID=new").spawn("work")
	resumed := r.ends(slowID, completed) // long before its lease ends, and with no retry used
	r.equal("the task that was handed back", resumed.WorkerID+" "+string(resumed.OutputData), `new {"resumed":{"row":7}}`)
	r.ends(waitingID, completed)
}

func aWorkerOutlastsItsServer(t *testing.T, r rig) {
	r.node.Kill()
	front := newFront(t, r.node.URL)
	r.with("ATTACCA_SERVER=" + front.URL).spawn("work")
	front.awaitCall("POST /api/jobs", "POST /api/jobs/tasks", "GET /api/metadata/taskdefs/echo")
	r.node.Restart()
	r.awaitDefinitions()
	def, err := r.TaskDef(r.ctx, "echo")
	r.ok(err)
	r.equal("the lease and the retries of a plain task", []any{def.ResponseTimeoutSeconds, def.RetryCount}, "[30 1]")

	_, err = newLetters(r.Client).Run(r.ctx, text{"abcdefgh"})
	r.ok(err)
	if calls := front.forget(); slices.Contains(calls, "POST /api/tasks") || !slices.Contains(calls, "POST /api/tasks/exchange") {
		t.Errorf("results should travel in exchanges, and the calls were %v", calls)
	}

	p := probe{Began: r.file(), Until: r.file()}
	id := r.start("probe", p)
	r.awaitFile(p.Began)
	r.ok(errors.Join(r.DeleteTaskDef(r.ctx, "echo"), r.DeleteWorkflowDef(r.ctx, "letters", 1)))
	r.node.Kill()
	touch(p.Until)
	front.awaitCall("POST /api/tasks")
	r.node.Restart()
	r.equal("how often the task was handed out", r.ends(id, completed).PollCount, "1")
	r.awaitDefinitions()
}

// front is a proxy that notes its calls, and answers 502 while the server is away.
type front struct {
	*httptest.Server
	t     *testing.T
	mu    sync.Mutex
	calls []string
}

func newFront(t *testing.T, server string) *front {
	target, err := url.Parse(server)
	must(t, err)
	f, proxy := &front{t: t}, httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	f.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		proxy.ServeHTTP(w, request)
		f.mu.Lock()
		defer f.mu.Unlock()
		f.calls = append(f.calls, request.Method+" "+request.URL.Path)
	}))
	t.Cleanup(f.Close)
	return f
}

func (f *front) forget() (calls []string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	calls, f.calls = f.calls, nil
	return calls
}

func (f *front) awaitCall(oneOf ...string) {
	f.t.Helper()
	harness.Eventually(f.t, func() error {
		if !slices.ContainsFunc(f.forget(), func(call string) bool { return slices.Contains(oneOf, call) }) {
			return fmt.Errorf("the worker has not called %s", oneOf)
		}
		return nil
	})
}

func deploysWithKeysInANamespace(t *testing.T, r rig) {
	r.node.Must(http.MethodPost, "/namespaces", model.Namespace{Name: "data"}, nil)
	key := func(role string) string {
		var made model.NewKey
		r.node.Must(http.MethodPost, "/keys", map[string]string{"name": role, "role": role}, &made)
		return made.Secret
	}
	r.node.Key = key("admin")
	asWorker, asOperator := "ATTACCA_KEY="+key("worker"), "ATTACCA_KEY="+key("operator")
	inData := r.node.URL + "/ns/data"
	r = r.calling(inData, client.WithKey(r.node.Key)).with("ATTACCA_NAMESPACE=data", "JOB_CRON=0 2 1 1 *")
	state := func() string {
		def, err := r.WorkflowDef(r.ctx, "letters", 0)
		if err != nil {
			return err.Error()
		}
		schedule, err := r.Schedule(r.ctx, "letters")
		if err != nil {
			return err.Error()
		}
		return fmt.Sprintf("version %d at %s in %s, paused %t", def.Version, schedule.CronExpression, schedule.ZoneID, schedule.Paused)
	}

	_, err := r.with("ATTACCA_KEY=atk_WRONG").output("work")
	r.contains("the error of a wrong key", err, "not valid")
	r.with(asWorker).spawn("work") // it may not register the job, and works on
	_, err = r.with(asOperator, "ATTACCA_SERVER="+inData, "ATTACCA_NAMESPACE=").output("deploy")
	r.ok(err)
	r.equal("after the deploy", state(), "version 1 at 0 2 1 1 * in Europe/Paris, paused false")

	slot, err := r.TriggerScheduleFor(r.ctx, "letters", time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC))
	r.ok(err)
	r.ok(r.Await(r.ctx, slot.WorkflowID, nil))
	run, err := r.Workflow(r.ctx, slot.WorkflowID)
	r.ok(err)
	r.equal("the slot's run", run.Partition+" "+string(run.Output), `2026-02-28 {"result":"20 26 -0 3- 01"}`)

	r.ok(r.PauseSchedule(r.ctx, "letters", ""))
	r.with(asOperator, "JOB_SIZE=3", "JOB_CRON=0 3 1 1 *").spawn("work")
	harness.Eventually(t, func() error {
		if got := state(); got != "version 2 at 0 3 1 1 * in Europe/Paris, paused true" {
			return fmt.Errorf("after a changed worker has started: %s", got)
		}
		return nil
	})
}
