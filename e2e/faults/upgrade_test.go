package faults

import (
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
)

// Earlier releases took such a callback from any key, and wrote no "vetted".
func TestACallbackStoredByAnEarlierReleaseGetsNoSecret(t *testing.T) {
	t.Parallel()
	const named = "${workflow.secrets.chat}"
	sent := make(chan string, 16)
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { sent <- r.Header.Get("X-Key") }))
	defer receiver.Close()
	sends := func(what, want string) {
		t.Helper()
		select {
		case got := <-sent:
			if got != want {
				t.Errorf("%s sent %q, not %q", what, got, want)
			}
		case <-time.After(time.Minute):
			t.Fatalf("%s sent nothing", what)
		}
	}
	store := harness.Options{Data: t.TempDir()}
	node := harness.Start(t, store)
	node.Must(http.MethodPut, "/secrets/chat", "s3cret", nil)
	node.Register(`{"name": "brief", "tasks": [{"name": "n", "taskReferenceName": "n", "type": "NOOP"}]}`)
	node.Register(`{"name": "relay", "tasks": [
		{"name": "ask", "taskReferenceName": "ask", "type": "HUMAN", "inputParameters": {"granted": "` + named + `"}},
		{"name": "start", "taskReferenceName": "start", "type": "START_WORKFLOW", "inputParameters": {"startWorkflow": "${workflow.input.next}"}}]}`)
	callbacks := `"callbacks": [{"url": "` + receiver.URL + `", "headers": {"X-Key": "` + named + `"}}]`
	brief := `{"name": "brief", ` + callbacks + `}`
	schedule := `{"name": "s", "cronExpression": "0 0 0 29 2 *", "startWorkflowRequest": ` + brief + `}`
	node.Must(http.MethodPost, "/scheduler/schedules", schedule, nil)
	var id string
	node.Must(http.MethodPost, "/workflow", `{"name": "relay", "input": {"next": `+brief+`}, `+callbacks+`}`, &id)
	node.Kill()
	alter(t, store, `UPDATE runs SET input = CAST(replace(input, 'foreign.secrets', 'workflow.secrets') AS BYTES)`)
	alter(t, store, `UPDATE runs SET detail = CAST(replace(detail, '"vetted"', '"unknown"') AS BYTES)`)
	alter(t, store, `UPDATE entries SET body = CAST(replace(body, '"vetted"', '"unknown"') AS BYTES) WHERE kind = 'schedule'`)
	node.Restart()

	node.Must(http.MethodPost, "/tasks/"+id+"/ask/COMPLETED", "{}", nil)
	sends("the run, or the one that it started,", named)
	sends("the run, or the one that it started,", named)
	node.Must(http.MethodPost, "/scheduler/schedules/s/trigger", nil, nil)
	sends("the schedule", named)
	node.Must(http.MethodPost, "/scheduler/schedules", schedule, nil)
	node.Must(http.MethodPost, "/scheduler/schedules/s/trigger", nil, nil)
	sends("the schedule that was saved again", "s3cret")
}
