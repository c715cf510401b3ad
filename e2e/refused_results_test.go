package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

func TestAResultPastALimitFailsItsAttemptAtOnce(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{Args: []string{"--max-body", "64KB"}})
	node.Register(`{"name": "order", "tasks": [{"name": "pack", "taskReferenceName": "pack"}]}`)
	large := `{"taskId": "a decoy", "text": "\\\"}` + strings.Repeat("x", 100_000) + `"}`
	deep := strings.Repeat(`{"a":`, 2000) + "1" + strings.Repeat("}", 2000)
	idLast := `{"outputData": %[1]s, "status": "COMPLETED", "workflowInstanceId": %[2]q, "taskId": %[3]q}`
	for _, c := range []struct {
		path, body, output, limit string
		status                    int
	}{
		{"/tasks", idLast, large, "--max-body", http.StatusRequestEntityTooLarge},
		{"/tasks/update-v2", idLast, large, "--max-body", http.StatusRequestEntityTooLarge},
		{"/tasks", idLast, deep, "--max-json-depth", http.StatusBadRequest},
		{"/tasks/RUN/pack/COMPLETED", "%[1]s%.0[2]s%.0[3]s", large, "--max-body", http.StatusRequestEntityTooLarge},
	} {
		id := node.MustStart("order", nil)
		task := node.AwaitTask("pack")
		status, _ := sendIf(t, node, "POST "+strings.Replace(c.path, "RUN", id, 1), fmt.Sprintf(c.body, c.output, id, task.TaskID), "", "")
		var run struct{ Status, ReasonForIncompletion string }
		node.Must("GET", "/workflow/"+id, nil, &run)
		if status != c.status || run.Status != "FAILED" || !strings.Contains(run.ReasonForIncompletion, c.limit) {
			t.Errorf("%s answered %d, and the run is %+v", c.path, status, run)
		}
	}
}

func TestAnAnswerPastALimitLeavesAWaitOpen(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{Args: []string{"--max-body", "64KB"}})
	node.Register(`{"name": "order", "tasks": [{"name": "approve", "taskReferenceName": "approve", "type": "WAIT"}]}`)
	id := node.MustStart("order", nil)
	path := "/tasks/" + id + "/approve/COMPLETED"
	if status, _ := sendIf(t, node, "POST "+path, `{"a": "`+strings.Repeat("x", 100_000)+`"}`, "", ""); status != http.StatusRequestEntityTooLarge {
		t.Errorf("got %d", status)
	}
	node.Must("POST", path, `{}`, nil)
	if run := node.AwaitEnd(id); run.Status != "COMPLETED" {
		t.Errorf("the run came to %+v", run)
	}
}

func TestALongLogAndReasonSayWhereTheyWereCut(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	node.Register(`{"name": "order", "tasks": [{"name": "pack", "taskReferenceName": "pack"}]}`)
	id := node.MustStart("order", nil)
	task := node.AwaitTask("pack")
	var lines []map[string]any
	for i := range 1200 {
		lines = append(lines, map[string]any{"log": fmt.Sprint("line ", i+1), "createdTime": 1000 + i})
	}
	node.Must("POST", "/tasks", map[string]any{
		"workflowInstanceId": id, "taskId": task.TaskID, "status": "FAILED_WITH_TERMINAL_ERROR", "logs": lines, "reasonForIncompletion": strings.Repeat("é", 9000),
	}, nil)
	var log []struct{ Log string }
	node.Must("GET", "/tasks/"+task.TaskID+"/log", nil, &log)
	if len(log) != 1001 || log[999].Log != "line 1000" || !strings.Contains(log[1000].Log, "200 more lines") {
		t.Errorf("the log has %d lines, and ends with %v", len(log), log[len(log)-1])
	}
	var ended struct{ ReasonForIncompletion string }
	node.Must("GET", "/tasks/"+task.TaskID, nil, &ended)
	if want := strings.Repeat("é", 8000) + "… (cut at 8,000 characters)"; ended.ReasonForIncompletion != want {
		t.Errorf("the reason has %d bytes, not %d", len(ended.ReasonForIncompletion), len(want))
	}
}
