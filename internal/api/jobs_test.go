package api

import (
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
		{"packer", `POST /api/jobs/tasks | ["night_x_split"]`, 200},
		{"packer", `POST /api/jobs/tasks | ["night_y"]`, 403},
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
