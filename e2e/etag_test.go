package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

func sendIf(t *testing.T, node *harness.Node, call, body, header, tag string) (status int, etag string) {
	t.Helper()
	method, path, _ := strings.Cut(call, " ")
	request, err := http.NewRequestWithContext(t.Context(), method, node.API()+path, strings.NewReader(body))
	if err != nil {
		t.Error(err)
		return 0, ""
	}
	if header != "" {
		request.Header.Set(header, tag)
	}
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Error(err)
		return 0, ""
	}
	defer reply.Body.Close()
	return reply.StatusCode, reply.Header.Get("ETag")
}

func TestOfEditsBasedOnOneStateOnlyOneIsStored(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	node.Register(`{"name": "order", "tasks": [{"name": "a", "taskReferenceName": "a"}]}`)
	for _, thing := range []struct{ read, create, replace, body string }{
		{"/metadata/workflow/w", "POST /metadata/workflow", "POST /metadata/workflow",
			`{"name": "w", "version": 1%d, "tasks": [{"name": "a", "taskReferenceName": "a"}]}`},
		{"/metadata/taskdefs/t", "POST /metadata/taskdefs", "POST /metadata/taskdefs", `[{"name": "t", "retryCount": %d}]`},
		{"/event/handler/h", "POST /event", "PUT /event",
			`{"name": "h", "event": "e%d", "actions": [{"action": "start_workflow", "start_workflow": {"name": "order"}}]}`},
		{"/scheduler/schedules/s", "POST /scheduler/schedules", "POST /scheduler/schedules",
			`{"name": "s", "cronExpression": "%d 0 1 1 *", "paused": true, "startWorkflowRequest": {"name": "order"}}`},
		{"/metadata/alerts/a", "POST /metadata/alerts", "POST /metadata/alerts", `{"name": "a", "type": "RUN_FAILED", "sink": "conductor:a%d"}`},
		{"/environment/e", "PUT /environment/e", "PUT /environment/e", "%d"},
		{"/secrets/s/exists", "PUT /secrets/s", "PUT /secrets/s", "%d"},
	} {
		for _, want := range []int{http.StatusOK, http.StatusPreconditionFailed} {
			if status, _ := sendIf(t, node, thing.create, fmt.Sprintf(thing.body, 0), "If-None-Match", "*"); status != want {
				t.Errorf("%s, only if new: got %d, want %d", thing.create, status, want)
			}
		}
		_, tag := sendIf(t, node, "GET "+thing.read, "", "", "")
		var stored, refused atomic.Int32
		var editors sync.WaitGroup
		for i := range 8 {
			editors.Go(func() {
				switch status, _ := sendIf(t, node, thing.replace, fmt.Sprintf(thing.body, i+1), "If-Match", tag); status {
				case http.StatusOK:
					stored.Add(1)
				case http.StatusPreconditionFailed:
					refused.Add(1)
				}
			})
		}
		editors.Wait()
		if stored.Load() != 1 || refused.Load() != 7 {
			t.Errorf("%s: %d edits were stored, and %d refused", thing.replace, stored.Load(), refused.Load())
		}
	}
}

func TestAPauseOutdatesAnETag(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	node.Register(`{"name": "order", "tasks": [{"name": "a", "taskReferenceName": "a"}]}`)
	node.Must("POST", "/scheduler/schedules", `{"name": "s", "cronExpression": "@yearly", "startWorkflowRequest": {"name": "order"}}`, nil)
	node.Must("POST", "/rollouts", `{"name": "r", "workflowName": "order", "skill": {"id": "k", "version": 1, "remove": true}}`, nil)
	for _, path := range []string{"/scheduler/schedules/s", "/rollouts/r"} {
		_, before := sendIf(t, node, "GET "+path, "", "", "")
		node.Must("PUT", path+"/pause", nil, nil)
		_, after := sendIf(t, node, "GET "+path, "", "", "")
		stale, _ := sendIf(t, node, "DELETE "+path, "", "If-Match", before)
		fresh, _ := sendIf(t, node, "DELETE "+path, "", "If-Match", after)
		if stale != http.StatusPreconditionFailed || fresh != http.StatusOK {
			t.Errorf("deleting %s gave %d with the old tag, and %d with the new", path, stale, fresh)
		}
	}
}
