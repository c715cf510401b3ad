package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	webhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/attacca-engine/attacca/e2e/harness"
)

type notice struct {
	path   string
	header http.Header
	body   []byte
}

// inbox is a receiver that keeps what it accepts.
type inbox struct {
	*httptest.Server
	down    atomic.Bool
	mu      sync.Mutex
	notices []notice
}

func newInbox(t *testing.T) *inbox {
	in := new(inbox)
	in.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if in.down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		in.mu.Lock()
		defer in.mu.Unlock()
		in.notices = append(in.notices, notice{r.URL.Path, r.Header, body})
	}))
	t.Cleanup(in.Close)
	return in
}

// await returns the first notice at a path whose body holds every one of the texts.
func (in *inbox) await(t *testing.T, path string, texts ...string) (found notice) {
	t.Helper()
	harness.Eventually(t, func() error {
		in.mu.Lock()
		defer in.mu.Unlock()
		for _, found = range in.notices {
			if found.path == path && !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(string(found.body), text) }) {
				return nil
			}
		}
		return fmt.Errorf("none of %d notices is at %s with %q", len(in.notices), path, texts)
	})
	return found
}

func TestACallbackOutlivesTheServerAndIsSignedAndMasked(t *testing.T) {
	t.Parallel()
	in, node := newInbox(t), harness.Start(t, harness.Options{})
	in.down.Store(true)
	node.Register(`{"name": "w", "maskedFields": ["card"], "outputParameters": {"card": "4111"},
		"callbacks": [{"url": "` + in.URL + `/ended"}], "tasks": [{"name": "n", "taskReferenceName": "n", "type": "NOOP"}]}`)
	id := node.MustStart("w", nil)
	node.Restart()
	in.down.Store(false)

	got := in.await(t, "/ended", id, `"status":"COMPLETED"`, `"output":{"card":"***"}`)
	var secret string
	node.Must("GET", "/admin/webhook-secret", nil, &secret)
	verifier, err := webhooks.NewWebhook(secret)
	if err == nil {
		err = verifier.Verify(got.body, got.header)
	}
	if err != nil {
		t.Error(err)
	}
}

func TestACallbackToASinkReachesItsHandler(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	node.Register(`{"name": "w", "callbacks": [{"sink": "conductor:ended", "on": ["TERMINATED"]}],
		"tasks": [{"name": "n", "taskReferenceName": "n", "type": "WAIT"}]}`,
		`{"name": "after", "tasks": [{"name": "tidy", "taskReferenceName": "tidy", "inputParameters": {"why": "${workflow.input.why}"}}]}`)
	node.Must("POST", "/event", `{"name": "h", "event": "conductor:ended", "active": true,
		"actions": [{"action": "start_workflow", "start_workflow": {"name": "after", "input": {"why": "${reason}"}}}]}`, nil)
	node.Must("DELETE", "/workflow/"+node.MustStart("w", nil)+"?reason=enough", nil, nil)
	if task, _ := json.Marshal(node.AwaitTask("tidy")); !strings.Contains(string(task), `"why":"enough"`) {
		t.Errorf("got %s", task)
	}
}

func TestListenersHearOfRunsAndTasks(t *testing.T) {
	t.Parallel()
	in := newInbox(t)
	node := harness.Start(t, harness.Options{Args: []string{
		"--listener-workflow-url", in.URL + "/runs", "--listener-workflow-events", "RUNNING,paused,completed", "--listener-queues",
		"--listener-task-url", in.URL + "/tasks", "--listener-task-statuses", "SCHEDULED,IN_PROGRESS,COMPLETED",
	}})
	node.Register(`{"name": "w", "workflowStatusListenerEnabled": true, "tasks": [{"name": "pack", "taskReferenceName": "p", "description": "Boxes it"}]}`)
	id := node.MustStart("w", map[string]any{"a": 1})
	node.Must("PUT", "/workflow/"+id+"/pause", nil, nil)
	node.Must("PUT", "/workflow/"+id+"/resume", nil, nil)
	if err := node.Complete(node.AwaitTask("pack"), map[string]any{"boxes": 2}); err != nil {
		t.Fatal(err)
	}
	in.await(t, "/runs", id, `"status":"RUNNING"`, `"input":"{a=1}"`)
	in.await(t, "/runs", id, `"status":"PAUSED"`)
	in.await(t, "/runs", id, `"status":"COMPLETED"`, `"output":"{boxes=2}"`)
	for _, status := range []string{"SCHEDULED", "IN_PROGRESS", "COMPLETED"} {
		in.await(t, "/tasks", `"status":"`+status+`"`, `"referenceTaskName":"p"`, `"workflowTaskType":"SIMPLE"`, `"taskDescription":"Boxes it"`)
	}
	harness.Eventually(t, func() error {
		var log struct{ TotalHits int }
		if node.Must("GET", "/event/log?event=conductor:_callbackSuccessQueue&messageId="+id, nil, &log); log.TotalHits != 1 {
			return fmt.Errorf("the success queue has %d messages", log.TotalHits)
		}
		return nil
	})
}
