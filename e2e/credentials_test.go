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
