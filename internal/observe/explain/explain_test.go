package explain_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/attaccatest"
	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/observe/explain"
	"github.com/attacca-engine/attacca/model"
)

type fixture struct {
	*testing.T
	*attaccatest.Server
}

func serve(t *testing.T) fixture {
	t.Parallel()
	return fixture{t, attaccatest.New(t)}
}

// call decodes the reply into the one value that may follow.
func (f fixture) call(route, body string, into ...any) {
	f.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, _ := http.NewRequestWithContext(f.Context(), method, f.URL+"/api"+path, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		f.Fatal(err)
	}
	defer response.Body.Close()
	for _, value := range into {
		err = json.NewDecoder(response.Body).Decode(value)
	}
	if err != nil || response.StatusCode/100 != 2 {
		f.Fatalf("%s: %s, %v", route, response.Status, err)
	}
}

func (f fixture) define(name, tasks string, more ...string) {
	f.Helper()
	f.call("POST /metadata/workflow", fmt.Sprintf(`{"name": %q, "tasks": [%s]%s}`, name, tasks, strings.Join(more, "")))
}

func (f fixture) start(name string, input any) string {
	f.Helper()
	id, err := f.Client.Start(f.Context(), name, input)
	if err != nil {
		f.Fatal(err)
	}
	return id
}

func (f fixture) poll(taskType string) (task model.Task) {
	f.Helper()
	f.call("GET /tasks/poll/"+taskType+"?workerid=ann", "", &task)
	return task
}

func (f fixture) report(task model.Task, fields string) {
	f.Helper()
	f.call("POST /tasks", fmt.Sprintf(`{"workflowInstanceId": %q, "taskId": %q, "workerId": "ann", %s}`, task.WorkflowInstanceID, task.TaskID, fields))
}

func (f fixture) await(id string, accept func([]model.Explanation) error) []model.Explanation {
	f.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		entries, err := f.Client.Explain(f.Context(), id)
		if err != nil {
			f.Fatal(err)
		}
		if err = accept(entries); err == nil {
			return entries
		} else if time.Now().After(deadline) {
			f.Fatal(err)
		}
	}
}

// explains waits for entries that read "ref:CAUSE ...", and whose details hold the given words.
func (f fixture) explains(id, want string, words ...string) []model.Explanation {
	f.Helper()
	return f.await(id, func(entries []model.Explanation) error {
		var causes []string
		for _, entry := range entries {
			causes = append(causes, entry.Ref+":"+string(entry.Cause))
		}
		wrong := strings.Join(causes, " ") != want
		for _, word := range words {
			wrong = wrong || !strings.Contains(fmt.Sprint(entries), word)
		}
		if wrong {
			return fmt.Errorf("got %+v\nwant %s with %q", entries, want, words)
		}
		return nil
	})
}

func task(ref, kind string, more ...string) string {
	return fmt.Sprintf(`{"name": %[1]q, "taskReferenceName": %[1]q, "type": %q%s}`, ref, kind, strings.Join(more, ""))
}

func TestCausesOfAWorkerTask(t *testing.T) {
	f := serve(t)
	f.call("POST /metadata/taskdefs", `[{"name": "job", "retryCount": 1, "retryDelaySeconds": 1800, "concurrentExecLimit": 1}]`)
	f.define("one", task("job", "SIMPLE", `, "startDelay": 900`))
	first := f.start("one", nil)
	f.explains(first, "job:BACKOFF", "startDelay")
	f.call("PUT /tasks/queue/job/pause", "")
	f.explains(first, "job:QUEUE_PAUSED")
	f.call("PUT /tasks/queue/job/resume", "")
	second := f.start("one", nil)
	f.Advance(900 * time.Second)
	f.explains(first, "job:NO_POLLER", "no worker has ever polled for job")
	f.explains(second, "job:NO_POLLER")

	held := f.poll("job")
	f.explains(first, "job:RUNNING", `"ann"`, held.TaskID)
	f.explains(second, "job:LIMIT", "concurrentExecLimit of job is 1")
	f.report(held, `"status": "FAILED", "reasonForIncompletion": "disk full"`)
	if until := f.explains(first, "job:BACKOFF", "attempt 2", "disk full")[0].Until; time.UnixMilli(until).Sub(f.Now()).Round(10*time.Minute) != 30*time.Minute {
		t.Errorf("the retry is due at %d, and it is %d", until, f.Now().UnixMilli())
	}
	f.Advance(11 * time.Second)
	f.explains(second, "job:NO_POLLER", `the last was "ann"`)
	f.report(f.poll("job"), `"status": "IN_PROGRESS", "callbackAfterSeconds": 600`)
	f.explains(second, "job:BACKOFF", "asked to get it back")
}

func TestLimitsAndDomains(t *testing.T) {
	f := serve(t)
	f.call("POST /metadata/taskdefs", `[{"name": "job", "rateLimitPerFrequency": 1, "rateLimitFrequencyInSeconds": 3600}]`)
	f.define("rated", task("job", "SIMPLE"), `, "rateLimitConfig": {"rateLimitKey": "all", "concurrentExecLimit": 2}`)
	f.start("rated", nil)
	second, third := f.start("rated", nil), f.start("rated", nil)
	held := f.poll("job")
	if until := f.explains(second, "job:LIMIT", "1 in 1h")[0].Until; until != held.StartTime+3600_000 {
		t.Errorf("the limit eases at %d, after a hand-out at %d", until, held.StartTime)
	}
	f.explains(third, ":LIMIT", "rateLimitConfig")

	f.define("plain", task("other", "SIMPLE"))
	id, err := f.Client.StartWith(t.Context(), model.StartWorkflowRequest{Name: "plain", TaskToDomain: map[string]string{"*": "eu"}})
	if err != nil {
		t.Fatal(err)
	}
	f.call("GET /tasks/poll/other", "")
	f.explains(id, "other:NO_POLLER", "in the domain eu")
}

func TestContainersAndChildren(t *testing.T) {
	f := serve(t)
	f.define("child", task("sign", "HUMAN"))
	branches := []string{
		task("loop", "DO_WHILE", `, "loopCondition": "false", "loopOver": [`, task("sub", "SUB_WORKFLOW", `, "subWorkflowParam": {"name": "child"}`), "]"),
		task("nap", "WAIT", `, "inputParameters": {"duration": "1h"}`),
		task("tell", "EVENT", `, "sink": "conductor", "asyncComplete": true`),
	}
	f.define("parent", task("fork", "FORK_JOIN", `, "forkTasks": [[`, strings.Join(branches, "], ["), "]]")+","+
		task("join", "JOIN", `, "joinOn": ["loop", "nap", "tell"]`))
	id := f.start("parent", nil)
	entries := f.explains(id, "loop:CHILD nap:TIMER tell:SIGNAL join:CHILD sub__1:CHILD sign:SIGNAL", "pass 1", "it waits for loop")
	child := entries[5].WorkflowID
	if child == id || !strings.Contains(entries[4].Detail, child) || entries[1].Until == 0 {
		t.Errorf("got %+v", entries)
	}
	f.call("PUT /workflow/"+child+"/pause", "")
	f.explains(child, ":PAUSED sign:SIGNAL")
	f.call("DELETE /workflow/"+id, "")
	f.explains(id, "")
	if _, err := f.Client.Explain(t.Context(), "absent"); !errors.Is(err, client.ErrNotFound) {
		t.Errorf("an unknown run gave %v", err)
	}

	f.define("graph", task("dag", "DAG", `, "tasks": [`, task("a", "WAIT"), ",", task("b", "WAIT", `, "dependsOn": ["a"]`), "]"))
	f.explains(f.start("graph", nil), "dag:CHILD a:SIGNAL", "of 2 tasks, 1 are running")

	f.define("plain", task("own", "WAIT"))
	id = f.start("plain", nil)
	f.call("POST /workflow/"+id+"/skills", `[{"id": "extra", "version": 3, "tasks": [`+task("job", "SIMPLE")+`]}]`)
	f.explains(id, "own:SIGNAL extra:CHILD extra.job:NO_POLLER", "version 3")

	f.define("pull", task("next", "PULL_WORKFLOW_MESSAGES", `, "inputParameters": {"name": "paid", "timeoutSeconds": 900}`))
	if entry := f.explains(f.start("pull", nil), "next:SIGNAL", `a signal named "paid"`)[0]; entry.Until == 0 {
		t.Errorf("a pull with a timeout gave %+v", entry)
	}
}

func TestAWideRunIsCutShort(t *testing.T) {
	f := serve(t)
	f.define("wide", task("each", "FOR_EACH", `, "inputParameters": {"items": "${workflow.input.items}", "maxConcurrency": 5000}, "loopOver": [`, task("job", "SIMPLE"), "]"))
	for items, truncated := range map[int]bool{explain.MaxEntries - 1: false, explain.MaxEntries + 200: true} {
		f.await(f.start("wide", map[string]any{"items": make([]int, items)}), func(entries []model.Explanation) error {
			last := entries[len(entries)-1]
			if truncated {
				entries = entries[:len(entries)-1]
			}
			if len(entries) != explain.MaxEntries || last.Truncated != truncated || entries[0].Cause != model.CauseChild {
				return fmt.Errorf("%d items gave %d entries, the last %+v", items, len(entries), last)
			}
			return nil
		})
	}
}
