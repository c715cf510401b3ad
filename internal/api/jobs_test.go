package api

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestOnlyAnOperatorChangesAJob(t *testing.T) {
	g := newGuarded(t)
	const job, changed = `POST /api/jobs | {"name": "night_x"}`, `POST /api/jobs?intent=deploy | {"name": "night_x", "size": 2}`
	for _, call := range []struct {
		key, line string
		want      int
	}{
		{"worker", job, 403},
		{"operator", job, 200},
		{"operator", job, 200},
		{"worker", job, 200},
		{"packer", job, 200},
		{"packer", changed, 403},
		{"operator", `POST /api/jobs | {"name": "day_x"}`, 200},
		{"packer", `POST /api/jobs | {"name": "day_x"}`, 403},
		{"packer", `POST /api/jobs/tasks | [{"name": "night_x_split"}]`, 200},
		{"packer", `POST /api/jobs/tasks | [{"name": "night_x_split", "attempts": 9}]`, 403},
		{"packer", `POST /api/jobs/tasks | [{"name": "night_y"}]`, 403},
		{"operator", `POST /api/jobs | {"name": "n", "schedule": {"cronExpression": "@daily", "param": {"taskReferenceName": "a", "type": "HTTP"}}}`, 403},
	} {
		if reply := g.as(call.key, call.line); reply.Code != call.want {
			t.Errorf("%s as %s: got %s, want %d", call.line, call.key, brief(reply), call.want)
		}
	}
	if log := g.as("admin", "GET /api/audit?key=operator").Body.String(); strings.Count(log, `"night_x"`) != 1 {
		t.Errorf("the audit log should have the job's making, and not its repeat: %s", log)
	}
}

func TestOnlyTheWorkerOfAReduceSeesItsPartsUnmasked(t *testing.T) {
	g := newGuarded(t)
	g.must(`POST /api/jobs | {"name": "j"}`)
	g.must(`POST /api/metadata/workflow?overwrite=true | ` + strings.Replace(g.must("GET /api/metadata/workflow/j"), `"maskedFields":[]`, `"maskedFields":["card"]`, 1))
	claim := func(taskType, output string) string {
		var task struct{ TaskID, WorkflowInstanceID string }
		if err := json.Unmarshal([]byte(g.must("GET /api/tasks/poll/"+taskType)), &task); err != nil {
			t.Fatal(err)
		}
		if output != "" {
			g.must(`POST /api/tasks | {"workflowInstanceId": "` + task.WorkflowInstanceID + `", "taskId": "` + task.TaskID + `", "status": "COMPLETED", "outputData": ` + output + `}`)
		}
		return task.TaskID
	}
	run := g.must("POST /api/workflow/j | {}")
	claim("j_split", `{"items": [1]}`)
	process, reduce := claim("j_process", `{"result": {"card": "4111"}}`), claim("j_reduce", "")
	g.must("POST /api/workflow/j | {}")
	elsewhere := claim("j_split", "")
	parts := "GET /api/workflow/" + run + "/foreach/j_shards?for="
	for _, call := range []struct {
		key, line string
		want      int
		shows     bool
	}{
		{"worker", parts + reduce, 200, true},
		{"admin", parts, 200, false},
		{"viewer", parts + reduce, 403, false},
		{"packer", parts + reduce, 403, false},
		{"worker", parts + process, 409, false},
		{"worker", parts + elsewhere, 400, false},
		{"worker", "GET /api/tasks/" + process + "?for=" + reduce, 400, false},
		{"worker", "GET /api/tasks/" + reduce + "?for=" + elsewhere, 400, false},
	} {
		if reply := g.as(call.key, call.line); reply.Code != call.want || strings.Contains(reply.Body.String(), `"4111"`) != call.shows {
			t.Errorf("%s as %s: got %s, want %d", call.line, call.key, brief(reply), call.want)
		}
	}
}
