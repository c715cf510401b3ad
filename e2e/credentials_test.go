package e2e

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

// turnKeysOn makes the node's own client an admin, and returns a second client with the role.
func turnKeysOn(t *testing.T, node *harness.Node, role string) *harness.Client {
	var made struct{ Secret string }
	node.Must("POST", "/keys", `{"name": "root", "role": "admin"}`, &made)
	node.Key = made.Secret
	node.Must("POST", "/keys", map[string]string{"name": "ana", "role": role}, &made)
	second := harness.NewClient(t, node.URL)
	second.Key = made.Secret
	return second
}

func TestOnlyAdminsReadOrSendTheCredentialsOfCallbacks(t *testing.T) {
	t.Parallel()
	in := newInbox(t)
	node := harness.Start(t, harness.Options{Args: []string{"--outbound-allow", "127.0.0.1"}})
	operator := turnKeysOn(t, node, "operator")

	destination := `"url": "` + in.URL + `/ended", "headers": {"X-Key": "t0ken"}`
	withSecret := `{"url": "` + in.URL + `/secret", "headers": {"X-Key": "${workflow.secrets.chat}"}}`
	node.Must("PUT", "/secrets/chat", "s3cret", nil)
	node.Register(`{"name": "w", "version": 1, "callbacks": [{` + destination + `}, ` + withSecret + `],
		"tasks": [{"name": "pack", "taskReferenceName": "pack", "inputParameters": {"note": "${workflow.input.note}"}}]}`)
	node.Must("POST", "/metadata/alerts", `{"name": "r", "type": "RUN_FAILED", `+destination+`}`, nil)
	node.Must("POST", "/scheduler/schedules", `{"name": "s", "cronExpression": "0 0 0 1 1 *", "paused": true,
		"startWorkflowRequest": {"name": "w", "callbacks": [{`+destination+`}]}}`, nil)

	read := func(c *harness.Client, path string) string {
		var reply json.RawMessage
		c.Must("GET", path, nil, &reply)
		return string(reply)
	}
	for path, save := range map[string]string{
		"/metadata/workflow/w": "/metadata/workflow?overwrite=true", "/metadata/alerts/r": "/metadata/alerts", "/scheduler/schedules/s": "/scheduler/schedules",
	} {
		shown := read(operator, path)
		node.Must("POST", save, shown, nil)
		if !strings.Contains(shown, `"X-Key":"***"`) || !strings.Contains(read(node.Client, path), `"X-Key":"t0ken"`) {
			t.Errorf("%s is shown as %s, and saved back as %s", path, shown, read(node.Client, path))
		}
		if err := node.Call("POST", save, strings.ReplaceAll(shown, "/ended", "/other"), nil); err == nil || !strings.Contains(err.Error(), "hidden value") {
			t.Errorf("%s with another URL: %v", path, err)
		}
	}

	id := operator.MustStart("w", map[string]any{"note": "${workflow.secrets.chat}"})
	task := operator.AwaitTask("pack")
	if polled, _ := json.Marshal(task); strings.Contains(string(polled), "s3cret") {
		t.Errorf("a callback's secret reached a task: %s", polled)
	}
	if err := operator.Complete(task, nil); err != nil {
		t.Fatal(err)
	}
	if a, b := in.await(t, "/ended", id).header.Get("X-Key"), in.await(t, "/secret", id).header.Get("X-Key"); a != "t0ken" || b != "s3cret" {
		t.Errorf("the receiver got %q and %q", a, b)
	}
	for _, path := range []string{
		"/workflow/" + id, "/workflow/" + id + "/outline", "/workflow/" + id + "/callbacks", "/workflow/search-v2", "/metadata/workflow",
		"/metadata/workflow/latest-versions", "/metadata/alerts", "/scheduler/schedules", "/scheduler/schedules/search",
	} {
		if shown := read(operator, path); strings.Contains(shown, "t0ken") || strings.Contains(shown, "s3cret") {
			t.Errorf("%s shows %s", path, shown)
		}
	}

	start := `{"name": "w", "callbacks": [` + strings.Replace(withSecret, "/secret", "/started", 1) + `]}`
	if err := operator.Call("POST", "/workflow", start, nil); err == nil || !strings.Contains(err.Error(), "reads a secret") {
		t.Errorf("an operator's start: %v", err)
	}
	node.Must("POST", "/workflow", start, &id)
	node.Must("DELETE", "/workflow/"+id, nil, nil)
	if got := in.await(t, "/started", id).header.Get("X-Key"); got != "s3cret" {
		t.Errorf("an admin's start sent %q", got)
	}
}

func TestTheCredentialsOfAnInlineSubWorkflowReachNoWorkerListenerOrSearch(t *testing.T) {
	t.Parallel()
	in := newInbox(t)
	node := harness.Start(t, harness.Options{Args: []string{"--listener-task-url", in.URL + "/task", "--listener-workflow-url", in.URL + "/run"}})
	worker := turnKeysOn(t, node, "worker")
	child := `{"name": "child", "callbacks": [{"url": "` + in.URL + `/ended", "headers": {"X-Key": "t0ken"}}],
		"tasks": [{"name": "pack", "taskReferenceName": "pack", "inputParameters": {"all": "${workflow.input}"}}]}`
	node.Register(`{"name": "mend", "tasks": [{"name": "mend", "taskReferenceName": "mend", "inputParameters": {"all": "${workflow.input}"}}]}`)
	node.Register(`{"name": "w", "failureWorkflow": "mend", "tasks": [
		{"name": "sub", "taskReferenceName": "sub", "type": "SUB_WORKFLOW", "subWorkflowParam": {"name": "child", "workflowDefinition": ` + child + `}},
		{"name": "start", "taskReferenceName": "start", "type": "START_WORKFLOW", "inputParameters": {"startWorkflow": {"name": "child", "workflowDef": ` + child + `}}},
		{"name": "ask", "taskReferenceName": "ask", "inputParameters": {"child": "${sub.input}"}}]}`)
	hides := func(what string, shown any) {
		if text, _ := json.Marshal(shown); strings.Contains(string(text), "t0ken") || !strings.Contains(string(text), "X-Key") {
			t.Errorf("%s shows %s", what, text)
		}
	}

	id := node.MustStart("w", nil)
	task := worker.AwaitTask("pack")
	hides("the child's task", task)
	if err := worker.Complete(task, nil); err != nil {
		t.Fatal(err)
	}
	if got := in.await(t, "/ended").header.Get("X-Key"); got != "t0ken" {
		t.Errorf("the receiver got %q", got)
	}
	hides("the run listener", string(in.await(t, "/run", task.WorkflowInstanceID).body))
	hides("the task listener", string(in.await(t, "/task", `"ask"`).body))
	var run json.RawMessage
	harness.Eventually(t, func() error {
		return worker.Call("POST", "/tasks/"+id+"/ask/FAILED_WITH_TERMINAL_ERROR/sync", "{}", &run)
	})
	hides("a result's reply", run)
	hides("the failure workflow's task", worker.AwaitTask("mend"))
	for text, found := range map[string]bool{"t0ken": false, "ended": true} {
		var page struct{ TotalHits int }
		if node.Must("GET", "/tasks/search?freeText="+text, nil, &page); (page.TotalHits > 0) != found {
			t.Errorf("%s has %d hits", text, page.TotalHits)
		}
	}
}
