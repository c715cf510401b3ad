package faults

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

// Each value that must go is "private-" and the name of the way by which it came. Only some of the ways store it.
const storedWays, otherWays = "input|url|literal|large|event|shape|message|schedule|skill|signal|log|result", "stray|late"

var private = regexp.MustCompile(`private-(` + storedWays + `|` + otherWays + `)|cHJpdmF0ZS|ByaXZhdGUt|wcml2YXRlL`) // the rest are base64

const privateRun = `{"name": "inline", "input": {"text": "private-input"}, "callbacks": [{"url": "RECEIVER/private-url"}], "workflowDef": {"name": "inline",
	"outputParameters": {"text": "${workflow.input.text}"}, "tasks": [
	{"name": "set", "taskReferenceName": "set", "type": "SET_VARIABLE", "inputParameters": {"text": "private-literal", "large": "LARGE"}},
	{"name": "tell", "taskReferenceName": "tell", "type": "EVENT", "sink": "conductor:told", "inputParameters": {"text": "private-event"}},
	{"name": "fan", "taskReferenceName": "fan", "type": "FORK_JOIN_DYNAMIC", "dynamicForkTasksParam": "tasks", "dynamicForkTasksInputParamName": "inputs",
		"inputParameters": {"inputs": {"made": {}}, "tasks": [{"name": "made", "taskReferenceName": "made", "type": "NOOP", "description": "private-shape"}]}},
	{"name": "join", "taskReferenceName": "join", "type": "JOIN"},
	{"name": "fail", "taskReferenceName": "fail", "taskDefinition": {"name": "fail", "retryCount": 0}}]}}`

// leaveTraces runs workflows that put private values wherever a run can, and returns their ids once they have ended.
func leaveTraces(t *testing.T, node *harness.Node) (ids []string, task harness.Task) {
	var received atomic.Int32
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); private.Match(body) {
			received.Add(1)
		}
	}))
	t.Cleanup(receiver.Close)
	large := strings.Repeat("private-large ", 2000)
	send := func(path, body string) (reply string) {
		node.Must(http.MethodPost, path, strings.NewReplacer("RECEIVER", receiver.URL, "LARGE", large).Replace(body), &reply)
		return reply
	}
	node.Register(`{"name": "quick", "tasks": [{"name": "noop", "taskReferenceName": "noop", "type": "NOOP"}]}`)
	send("/metadata/alerts", `{"name": "failed", "type": "RUN_FAILED", "groupSeconds": 0, "url": "RECEIVER"}`)
	send("/event", `{"name": "starter", "event": "conductor:outside", "active": true, "actions": [
		{"action": "start_workflow", "start_workflow": {"name": "quick", "input": {"text": "${text}"}}}]}`)
	send("/event/publish", `{"event": "conductor:outside", "id": "once", "payload": {"text": "private-message"}}`)
	send("/scheduler/schedules", `{"name": "yearly", "cronExpression": "0 0 0 1 1 *", "paused": true,
		"startWorkflowRequest": {"name": "quick", "input": {"text": "private-schedule"}}}`)
	send("/scheduler/schedules/yearly/trigger", "")
	node.Must(http.MethodDelete, "/scheduler/schedules/yearly", nil, nil)

	id := send("/workflow", privateRun)
	task = node.AwaitTask("fail")
	send("/workflow/"+id+"/skills", `[{"id": "extra", "version": 1, "after": "fail", "tasks": [
		{"name": "extra", "taskReferenceName": "extra", "inputParameters": {"text": "private-skill"}}]}]`)
	send("/signals", `[{"workflowId": "`+id+`", "name": "small", "payload": {"text": "private-signal"}},
		{"workflowId": "`+id+`", "name": "large", "payload": {"text": "LARGE"}}]`)
	send("/tasks/"+task.TaskID+"/log", "private-log")
	send("/tasks/unknown/log", "private-stray")
	send("/tasks", `{"workflowInstanceId": "`+id+`", "taskId": "`+task.TaskID+`", "status": "FAILED", "outputData": {"text": "private-result"}}`)
	harness.Eventually(t, func() error {
		if received.Load() < 2 {
			return errors.New("the callback and the alert have not both come")
		}
		return nil
	})
	return search(node.Client, ""), task
}

// tracesIn lists the private values in a backup and, with SQLite, in the files of the running server.
func tracesIn(t *testing.T, store harness.Options) (traces []string) {
	files := []string{filepath.Join(t.TempDir(), "backup")}
	command(t, append([]string{"backup", files[0]}, storeFlags(store)...)...)
	if store.DB == "" {
		files = append(files, filepath.Join(store.Data, "attacca.db"), filepath.Join(store.Data, "attacca.db-wal"))
	}
	for i, file := range files {
		data, err := os.ReadFile(file)
		check(t, err)
		const freePagesOffset = 36
		if i == 0 && !bytes.Equal(data[freePagesOffset:][:4], make([]byte, 4)) {
			t.Error("the backup has free pages")
		}
		for _, found := range private.FindAll(data, -1) {
			traces = append(traces, fmt.Sprintf("%s in %s", found, filepath.Base(file)))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(traces)))
}

func awaitTraces(t *testing.T, store harness.Options, allowed func(trace string) bool) {
	t.Helper()
	harness.Eventually(t, func() error {
		if traces := slices.DeleteFunc(tracesIn(t, store), allowed); len(traces) > 0 {
			return fmt.Errorf("left: %s", strings.Join(traces, ", "))
		}
		return nil
	})
}

func none(string) bool { return false }

func TestRemovalLeavesNothingOfARun(t *testing.T) {
	onBothStores(t, func(t *testing.T, store harness.Options) {
		node := harness.Start(t, store)
		ids, task := leaveTraces(t, node)
		stored := strings.Join(tracesIn(t, store), " ")
		for way := range strings.SplitSeq(storedWays, "|") {
			if !strings.Contains(stored, "private-"+way+" in backup") {
				t.Errorf("private-%s was never stored", way)
			}
		}

		// A summary has the run's input and output.
		for _, id := range ids {
			node.Must(http.MethodDelete, "/workflow/"+id+"/remove", nil, nil)
		}
		node.Must(http.MethodPost, "/tasks/"+task.TaskID+"/log", "private-late", nil)
		awaitTraces(t, store, regexp.MustCompile(`private-(input|message|schedule) `).MatchString)
		for _, id := range ids {
			node.Must(http.MethodDelete, "/workflow/"+id+"/remove?archiveWorkflow=false", nil, nil)
		}
		awaitTraces(t, store, none)

		var lists [3]string
		for i, path := range []string{"/event/log", "/alerts", "/scheduler/search/executions"} {
			if node.Must(http.MethodGet, path, nil, &lists[i]); strings.Contains(lists[i], `"totalHits":0`) {
				t.Errorf("%s has lost its history", path)
			}
		}
		var replay struct{ Replayed int }
		node.Must(http.MethodPost, "/event", `{"name": "late", "event": "conductor:inline:told", "active": true, "actions": [
			{"action": "start_workflow", "start_workflow": {"name": "quick"}}]}`, nil)
		if node.Must(http.MethodPost, "/event/log/replay?status=UNMATCHED", nil, &replay); replay.Replayed != 0 {
			t.Error("a message was replayed without its payload")
		}
	})
}

func TestRetentionLeavesNothingOfARun(t *testing.T) {
	onBothStores(t, func(t *testing.T, store harness.Options) {
		node := harness.Start(t, store)
		ids, _ := leaveTraces(t, node)
		node.Must(http.MethodDelete, "/workflow/"+ids[0]+"/remove", nil, nil)
		node.Kill()
		store.Args = []string{"--retain", "1s", "--archive", t.TempDir()}
		harness.Start(t, store)
		awaitTraces(t, store, none)
	})
}
