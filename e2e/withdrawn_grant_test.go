package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
)

func TestATaskFailsIfItsSecretIsWithdrawnWhileItWaits(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{Env: []string{"CONDUCTOR_SECRET_shared=made-up-shared"}})
	team := node.CreateNamespace("team")
	grant := func(env string) {
		node.Must("PUT", "/namespaces/team", `{"name": "team", "grants": {"env": [`+env+`]}}`, nil)
	}
	grant(`"CONDUCTOR_SECRET_shared"`)
	team.Must("POST", "/metadata/taskdefs", `[{"name": "declared", "runtimeMetadata": ["shared"]}]`, nil)
	team.Must("PUT", "/tasks/queue/HTTP/pause", nil, nil)
	ids := map[string]string{}
	for name, fields := range map[string]string{
		"input":    `"inputParameters": {"key": "${workflow.secrets.shared}"}`,
		"declared": `"type": "SIMPLE"`,
		"call":     `"type": "HTTP", "inputParameters": {"uri": "` + node.URL + `/health", "headers": {"Key": "${workflow.secrets.shared}"}}`,
	} {
		team.Must("POST", "/metadata/workflow", `{"name": "`+name+`", "tasks": [{"name": "`+name+`", "taskReferenceName": "t", `+fields+`}]}`, nil)
		ids[name] = team.MustStart(name, nil)
	}

	grant("")
	team.Must("PUT", "/tasks/queue/HTTP/resume", nil, nil)
	for name, id := range ids {
		if tasks, err := team.Poll(name, "w", 1, time.Millisecond); err != nil || len(tasks) > 0 {
			t.Errorf("a poll for %s gave %v, %v", name, tasks, err)
		}
		if run := team.AwaitEnd(id); !strings.Contains(run.ReasonForIncompletion, "CONDUCTOR_SECRET_shared is not granted") {
			t.Errorf("%s: %+v", name, run)
		}
	}

	grant(`"CONDUCTOR_SECRET_shared"`)
	team.Must("POST", "/workflow/"+ids["input"]+"/retry", nil, nil)
	var reply string
	if team.Must("GET", "/tasks/poll/batch/input?timeout=5000", nil, &reply); !strings.Contains(reply, "made-up-shared") {
		t.Errorf("after the grant and a retry, a poll gave %s", reply)
	}
}
