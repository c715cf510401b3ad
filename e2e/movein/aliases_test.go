package movein

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/e2e/harness/inprocess"
	"github.com/attacca-engine/attacca/internal/cli/movein"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/server"
)

func withKey(t *testing.T, url, key string) *side {
	c, err := client.New(url, client.WithKey(key))
	must(t, err)
	t.Cleanup(c.Close)
	return &side{Client: c, url: url}
}

// TestImportedIdsWorkEverywhereWithKeysOn reaches each task only by the id that it had on Conductor.
func TestImportedIdsWorkEverywhereWithKeysOn(t *testing.T) {
	t.Parallel()
	ctx, data := t.Context(), t.TempDir()
	keyOf := func(name string, flags ...string) string {
		stdout, stderr, code := attacca(ctx, append([]string{"keys", "create", name, "--data", data}, flags...)...)
		equal(t, "the exit code after "+stderr, code, 0)
		return strings.TrimSpace(stdout)
	}
	adminKey, operatorKey := keyOf("root", "--role", "admin"), keyOf("op", "--role", "operator")
	packerKey, otherKey := keyOf("packer", "--role", "worker", "--task-type", "pack"), keyOf("other", "--role", "worker", "--task-type", "other")
	url := inprocess.Serve(t, server.Config{Listen: "127.0.0.1:0", Data: data})
	to, packer, other := withKey(t, url, adminKey), withKey(t, url, packerKey), withKey(t, url, otherKey)
	to.call(t, http.MethodPut, "secrets/token", "opensesame")
	to.call(t, http.MethodPost, "event", `{"name": "paid", "event": "conductor:paid", "active": true,
		"actions": [{"action": "complete_task", "complete_task": {"taskId": "${task}", "output": {"card": "${card}"}}}]}`)
	to.call(t, http.MethodPost, "metadata/alerts", `{"name": "failed", "type": "RUN_FAILED", "workflowName": "order", "sink": "conductor:alerts"}`)

	conductor := standIn(t)
	conductor.register(t, "order", fork("f", `"approve", "paid", "late", "sub"`, op("HUMAN", "approve", ""), op("WAIT", "paid", ""), op("HUMAN", "late", ""),
		child("sub", `"n": 1`,
			op("SIMPLE", "pack", input(`"token": "${workflow.secrets.token}"`)+defined("pack", `"retryCount": 0`)), "")), "")
	id := conductor.start(t, "order", "")
	approve, paid, pack := conductor.task(t, id, "approve", model.TaskInProgress), conductor.task(t, id, "paid", model.TaskInProgress), conductor.task(t, id, "pack", model.TaskScheduled)
	from := relay(t, conductor.url, func(r *http.Request, body []byte, pass func(string, []byte) (int, []byte)) (int, []byte) {
		if strings.Contains(fmt.Sprint(r.Header), adminKey) {
			t.Errorf("Conductor is sent the key for %s", r.RequestURI)
		}
		return pass(r.RequestURI, body)
	})

	if _, stderr, code := attacca(ctx, "import", "--runs", "--move", "--from", from.url, "--server", url, "--key", operatorKey); code == 0 || !strings.Contains(stderr, "admin") {
		t.Errorf("an operator's import exits with %d: %s", code, stderr)
	}
	equal(t, "the original after that", from.run(t, id).Status, model.WorkflowRunning)
	wantOutcome(t, importRuns(t, from, to, "--move", "--key", adminKey)[id], movein.Moved, "^$")
	from.answer(t, from.task(t, id, "late", model.TaskInProgress), model.TaskCompleted, "{}")
	wantOutcome(t, importRuns(t, from, to, "--move", "--key", adminKey)[id], movein.Earlier, "is passed on")

	inbox, err := to.Approvals(ctx, client.ApprovalQuery{})
	must(t, err)
	if len(inbox.Results) != 1 || inbox.Results[0].TaskID != approve.TaskID {
		t.Errorf("the approvals are %+v", inbox.Results)
	}
	must(t, to.Answer(ctx, approve.TaskID, model.Answer{}))
	_, err = to.Publish(ctx, "conductor:paid", "1", map[string]string{"task": paid.TaskID, "card": "4242-4242"})
	must(t, err)
	to.task(t, id, "paid", model.TaskCompleted)

	polled := packer.poll(t, "pack", "")
	if len(polled) != 1 || string(polled[0].InputData) != `{"token":"opensesame"}` {
		t.Fatalf("the worker is handed %+v", polled)
	}
	beat := `{"workerId": "w", "checkpoint": {"row": 5}}`
	if _, err := other.Do(ctx, http.MethodPost, []string{"tasks", pack.TaskID, "heartbeat"}, nil, []byte(beat)); !errors.Is(err, client.ErrForbidden) {
		t.Errorf("a heartbeat from a worker of another type: %v", err)
	}
	for _, reply := range [][]byte{
		packer.call(t, http.MethodPost, "tasks/"+pack.TaskID+"/heartbeat", beat),
		packer.call(t, http.MethodPost, "tasks/exchange", `{"workerId": "w", "heartbeats": [{"taskId": "`+pack.TaskID+`"}]}`),
	} {
		if !bytes.Contains(reply, []byte(`"continue":true`)) {
			t.Errorf("a heartbeat is answered %s", reply)
		}
	}
	request := model.FileRequest{WorkflowID: pack.WorkflowInstanceID, TaskID: pack.TaskID}
	if _, err := other.WriteFile(ctx, request, strings.NewReader("label")); !errors.Is(err, client.ErrForbidden) {
		t.Errorf("a file from a worker of another type: %v", err)
	}
	file, err := packer.WriteFile(ctx, request, strings.NewReader("label"))
	must(t, err)
	_, err = to.File(ctx, id, file.Handle)
	must(t, err)
	must(t, packer.Log(ctx, pack.TaskID, "out of boxes"))
	packer.call(t, http.MethodPost, "tasks/exchange", fmt.Sprintf(`{"workerId": "w", "results": [{"workflowInstanceId": %q, "taskId": %q, "status": "FAILED"}]}`,
		pack.WorkflowInstanceID, pack.TaskID))
	harness.Eventually(t, func() error {
		if alerts := to.call(t, http.MethodGet, "alerts", ""); !bytes.Contains(alerts, []byte(pack.TaskID)) || !bytes.Contains(alerts, []byte("out of boxes")) {
			return fmt.Errorf("no alert names the task and has its log: %s", alerts)
		}
		return nil
	})

	// What was reached by those ids goes with its run.
	must(t, to.Remove(ctx, pack.WorkflowInstanceID))
	harness.Eventually(t, func() error {
		if alerts := to.call(t, http.MethodGet, "alerts", ""); bytes.Contains(alerts, []byte("out of boxes")) {
			return fmt.Errorf("the alert has a removed run's log: %s", alerts)
		}
		return nil
	})
	must(t, to.Remove(ctx, id))
	log, err := to.EventLog(ctx, "conductor:paid", client.Page{})
	must(t, err)
	if len(log.Results) != 1 || strings.Contains(string(log.Results[0].Payload), "4242-4242") {
		t.Errorf("the event log has %+v", log.Results)
	}
	if _, err := to.Task(ctx, paid.TaskID); !errors.Is(err, client.ErrNotFound) {
		t.Errorf("a removed run's task: %v", err)
	}
}
