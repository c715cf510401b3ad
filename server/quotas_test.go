package server

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// taskOf returns a task with further fields, each with a comma before it.
func taskOf(ref, taskType, fields string) string {
	return fmt.Sprintf(`{"name": %[1]q, "taskReferenceName": %[1]q, "type": %q %s}`, ref, taskType, fields)
}

func workflowOf(name, fields string, tasks ...string) string {
	return fmt.Sprintf(`{"name": %q, "tasks": [%s] %s}`, name, strings.Join(tasks, ","), fields)
}

func (r running) define(name, fields string, tasks ...string) {
	r.t.Helper()
	r.must("PUT", "/metadata/workflow", "["+workflowOf(name, fields, tasks...)+"]")
}

// team makes a namespace, or replaces its settings.
func (r running) team(name, settings string) running {
	r.t.Helper()
	body := fmt.Sprintf(`{"name": %q %s}`, name, settings)
	if status, _ := r.call("POST", "/namespaces", body); status != 200 {
		r.must("PUT", "/namespaces/"+name, body)
	}
	return r.in(name)
}

func (r running) shows(text string, wanted ...string) {
	r.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			r.t.Errorf("%s is missing from %s", want, text)
		}
	}
}

func TestEveryKindOfStartMeetsMaxOpenRuns(t *testing.T) {
	r := run(t, local(t))
	a := r.team("a", "")
	for _, name := range []string{"held", "scheduled", "cleanup", "launched"} {
		a.define(name, "", taskOf("h", "HUMAN", ""))
	}
	a.define("starter", `, "failureWorkflow": "cleanup"`, taskOf("h", "HUMAN", ""),
		taskOf("s", "START_WORKFLOW", `, "inputParameters": {"startWorkflow": {"name": "launched"}}`))
	const keyed = `{"name": "held", "idempotencyKey": "k", "idempotencyStrategy": "RETURN_EXISTING"}`
	first, starter, failing := a.must("POST", "/workflow", keyed), a.must("POST", "/workflow/starter", "{}"), a.must("POST", "/workflow/starter", "{}")
	r.team("a", `, "maxOpenRuns": 2`)

	a.shows(a.want(429, "POST", "/workflow", `{"name": "held"}`), "maxOpenRuns", `"retryable":false`)
	a.shows(a.must("POST", "/workflow", keyed), first)
	a.shows(a.must("POST", "/workflow/bulk/start", `[{"request": {"name": "held"}}]`), "maxOpenRuns", "429")
	const withStart = `{"workflowName": "held", "correlationId": "c", "name": "go", "start": {"name": "held"}}`
	a.shows(a.want(429, "POST", "/signals", "["+withStart+"]"), "maxOpenRuns", `"retryable":false`)
	a.shows(a.must("POST", "/signals", `[{"workflowId": "`+first+`", "name": "go"}, `+withStart+"]"), "ACCEPTED", "FULL", "maxOpenRuns")
	a.shows(a.must("POST", "/workflow/test", `{"name": "held"}`), `"RUNNING"`)

	a.must("POST", "/event", `{"name": "h", "event": "go", "active": true, "actions": [{"action": "start_workflow", "start_workflow": {"name": "held"}}]}`)
	a.must("POST", "/event/publish", `{"event": "go"}`)
	a.await("/event/log?status=FAILED", "maxOpenRuns")

	a.must("POST", "/scheduler/schedules", `{"name": "s", "cronExpression": "0 0 0 1 1 ?", "startWorkflowRequest": {"name": "scheduled"}}`)
	for range 2 {
		a.shows(a.must("POST", "/scheduler/schedules/s/trigger", ""), "QUEUED")
	}

	a.must("POST", "/tasks/"+starter+"/h/COMPLETED", "{}")
	a.await("/workflow/"+starter+"/explain", "maxOpenRuns")
	a.must("POST", "/tasks/"+failing+"/h/FAILED", "{}")
	a.must("POST", "/workflow/"+failing+"/retry", "")
	a.shows(a.must("GET", "/workflow/search", ""), `"totalHits":3`)

	r.team("a", `, "maxOpenRuns": 10`)
	for name, count := range map[string]int{"scheduled": 2, "cleanup": 1, "launched": 1} {
		a.await("/workflow/search?query=workflowType="+name, fmt.Sprintf(`"totalHits":%d`, count))
	}
	response, err := http.Get(r.url + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	metrics, _ := io.ReadAll(response.Body)
	r.shows(string(metrics), `attacca_quota_refusals_total{namespace="a",quota="maxOpenRuns"}`)
}

func TestConcurrentStartsFillAQuotaExactly(t *testing.T) {
	a := run(t, local(t)).team("a", `, "maxOpenRuns": 7`)
	a.define("held", "", taskOf("h", "HUMAN", ""))
	var started atomic.Int64
	var clients sync.WaitGroup
	for range 40 {
		clients.Go(func() {
			if status, _ := a.call("POST", "/workflow/held", "{}"); status == 200 {
				started.Add(1)
			}
		})
	}
	clients.Wait()
	if started.Load() != 7 {
		t.Errorf("%d runs started", started.Load())
	}
}

func TestAStartThatIsTooFastMayBeRetried(t *testing.T) {
	a := run(t, local(t)).team("a", `, "startsPerSecond": 1`)
	a.define("quick", "", taskOf("n", "NOOP", ""))
	reply := a.must("POST", "/workflow/bulk/start", "["+strings.Repeat(`{"request": {"name": "quick"}},`, 49)+`{"request": {"name": "quick"}}]`)
	a.shows(reply, `"workflowId"`, "startsPerSecond", `"retryable":true`)
}
