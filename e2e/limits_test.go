package e2e

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
)

func TestEachLimitNamesItsSetting(t *testing.T) {
	t.Parallel()
	talkative := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, megabyte) }))
	defer talkative.Close()
	node := harness.Start(t, harness.Options{Args: strings.Fields(`--max-body 8KB --max-json-depth 20 --max-definition-depth 1
		--max-workflow-depth 2 --max-fork-width 2 --max-http-response 1KB --max-log-line 1KB --max-inbox 1 --max-page 3`)})
	start := func(tasks string) (id string, err error) {
		err = node.Call("POST", "/workflow", `{"name": "a", "workflowDef": {"name": "a", "tasks": [`+tasks+`]}}`, &id)
		return id, err
	}
	loop := func(ref, items, body string) string {
		return fmt.Sprintf(`{"name": "a", "taskReferenceName": %q, "type": "FOR_EACH", "inputParameters": {"items": %s}, "loopOver": [%s]}`, ref, items, body)
	}
	const step = `{"name": "step", "taskReferenceName": "step"}`

	wantStatus(t, node.Call("POST", "/workflow/a", megabyte[:9000], nil), 413, "8 KB (--max-body)")
	wantStatus(t, node.Call("POST", "/workflow/a", `{"a":`+strings.Repeat("[", 20)+strings.Repeat("]", 20)+"}", nil), 400, "20 (--max-json-depth)")
	wantStatus(t, node.Call("GET", "/workflow/search?size=4", nil, nil), 400, "3 (--max-page)")
	_, err := start(loop("outer", "[]", loop("inner", "[]", step)))
	wantStatus(t, err, 400, "1 (--max-definition-depth)")

	node.Register(`{"name": "again", "tasks": [{"name": "a", "taskReferenceName": "a", "type": "SUB_WORKFLOW", "subWorkflowParam": {"name": "again"}}]}`)
	for tasks, reason := range map[string]string{
		`{"name": "a", "taskReferenceName": "a", "type": "SUB_WORKFLOW", "subWorkflowParam": {"name": "again"}}`: "2 (--max-workflow-depth)",
		loop("each", "[1, 2, 3]", step): "2 (--max-fork-width)",
		`{"name": "a", "taskReferenceName": "a", "type": "FORK_JOIN_DYNAMIC", "inputParameters": {"forkTaskInputs": [1, 2, 3]}},
		 {"name": "b", "taskReferenceName": "b", "type": "JOIN"}`: "2 (--max-fork-width)",
		`{"name": "a", "taskReferenceName": "a", "type": "HTTP", "taskDefinition": {"name": "a", "retryCount": 0},
		  "inputParameters": {"method": "GET", "uri": "` + talkative.URL + `"}}`: "(--max-http-response)",
	} {
		id, err := start(tasks)
		if err != nil {
			t.Fatal(err)
		}
		if run := node.AwaitEnd(id); run.Status != "FAILED" || !strings.Contains(run.ReasonForIncompletion, reason) {
			t.Errorf("want a failure with %q, got %s: %s", reason, run.Status, run.ReasonForIncompletion)
		}
	}

	id, _ := start(step)
	node.Must("POST", "/workflow/"+id+"/messages", "{}", nil)
	wantStatus(t, node.Call("POST", "/workflow/"+id+"/messages", "{}", nil), 429, "(--max-inbox)")
	task, long := node.AwaitTask("step"), megabyte[:2000]
	wantStatus(t, node.Call("POST", "/tasks/"+task.TaskID+"/log", long, nil), 413, "1 KB (--max-log-line)")
	node.Must("POST", "/tasks", map[string]any{
		"workflowInstanceId": id, "taskId": task.TaskID, "status": "COMPLETED", "logs": []any{map[string]string{"log": long}},
	}, nil)
	var lines []struct{ Log string }
	if node.Must("GET", "/tasks/"+task.TaskID+"/log", nil, &lines); len(lines) != 1 || lines[0].Log != long[:1024]+"… (cut at --max-log-line)" {
		t.Errorf("the log is %v", lines)
	}
}

func TestWhatUsersBringFitsTheDefaults(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	node.Register(oneStepWorkflow, `{"name": "wide", "tasks": [
		{"name": "fork", "taskReferenceName": "fork", "type": "FORK_JOIN_DYNAMIC",
		 "inputParameters": {"forkTaskName": "part", "forkTaskInputs": "${workflow.input.parts}"}},
		{"name": "join", "taskReferenceName": "join", "type": "JOIN"}]}`)
	large := strings.Repeat(megabyte, 10)
	if run, err := node.Workflow(node.MustStart("order", map[string]any{"text": large})); err != nil || run.Input["text"] != large {
		t.Errorf("a 10 MB input is not read back: %v", err)
	}
	node.MustStart("wide", map[string]any{"parts": make([]int, 100_000)})
	node.AwaitTask("part") // the width is judged before the first child is made
}

func TestSlowClientsTimeOutButLongCallsDoNot(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{Args: []string{"--client-timeout", "2s"}})
	send := func(text string) *bufio.Reader {
		conn, err := net.Dial("tcp", strings.TrimPrefix(node.URL, "http://"))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = conn.Close() })
		_ = conn.SetDeadline(time.Now().Add(harness.Patience))
		_, _ = io.WriteString(conn, text)
		return bufio.NewReader(conn)
	}
	const head = "POST /api/workflow HTTP/1.1\r\nHost: localhost\r\n"
	inHeader, inBody := send(head), send(head+"Content-Length: 100\r\n\r\n{")
	if _, err := node.Poll("none", "w", 1, 3*time.Second); err != nil {
		t.Errorf("a poll that waits longer than the timeout: %v", err)
	}
	if _, err := io.ReadAll(inHeader); err != nil {
		t.Errorf("a connection with half a header is not closed: %v", err)
	}
	if reply, err := io.ReadAll(inBody); err != nil || !strings.Contains(string(reply), " 408 ") || !strings.Contains(string(reply), "--client-timeout") {
		t.Errorf("half a body is answered with %q, %v", reply, err)
	}
}
