package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

func TestRuntimeMetadata(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{Env: []string{"CONDUCTOR_SECRET_shared=made-up-shared", "PLAIN=made-up-plain"}})
	team := node.CreateNamespace("team")
	for _, c := range []*harness.Client{node.Client, team} {
		c.Must("PUT", "/secrets/bank", "made-up-bank", nil)
		c.Must("PUT", "/environment/bank", "shadowed", nil)
		c.Must("POST", "/metadata/taskdefs", `[{"name": "charge", "retryCount": 0, "runtimeMetadata": ["bank", "shared", "PLAIN"]}]`, nil)
		c.Must("POST", "/metadata/workflow", `{"name": "order", "tasks": [{"name": "charge", "taskReferenceName": "charge"}]}`, nil)
	}
	const handed = `"runtimeMetadata":{"bank":"made-up-bank","shared":"made-up-shared"}`
	call := func(method, path string, body any) (reply string) {
		node.Must(method, path, body, &reply)
		return reply
	}

	var ids []string
	for range 5 {
		ids = append(ids, node.MustStart("order", nil))
	}
	first := node.AwaitTask("charge")
	for way, reply := range map[string]string{
		"a poll":  call("GET", "/tasks/poll/charge", nil),
		"a batch": call("GET", "/tasks/poll/batch/charge?count=1", nil),
		"update-v2": call("POST", "/tasks/update-v2",
			map[string]any{"taskId": first.TaskID, "workflowInstanceId": first.WorkflowInstanceID, "status": "COMPLETED"}),
		"an exchange": call("POST", "/tasks/exchange", `{"workerId": "w", "taskTypes": ["charge"], "slots": 1}`),
	} {
		if !strings.Contains(reply, handed) {
			t.Errorf("%s gave %s", way, reply)
		}
	}
	for _, path := range []string{"/workflow/" + ids[1], "/tasks/" + first.TaskID, "/tasks/search-v2"} {
		if reply := call("GET", path, nil); strings.Contains(reply, "made-up") {
			t.Errorf("%s gave %s", path, reply)
		}
	}

	// Data can describe a task, but not choose its secrets.
	node.Must("POST", "/metadata/workflow", `{"name": "forked", "tasks": [{"name": "f", "taskReferenceName": "f", "type": "FORK_JOIN_DYNAMIC",
		"dynamicForkTasksParam": "tasks", "dynamicForkTasksInputParamName": "inputs", "inputParameters": {"tasks": "${workflow.input.tasks}", "inputs": {}}},
		{"name": "j", "taskReferenceName": "j", "type": "JOIN"}]}`, nil)
	node.MustStart("forked", map[string]any{"tasks": []map[string]any{
		{"taskReferenceName": "a", "name": "charge"}, {"taskReferenceName": "b", "name": "charge", "type": "other"},
		{"taskReferenceName": "c", "name": "own", "taskDefinition": map[string]any{"name": "own", "runtimeMetadata": []string{"bank"}}},
	}})
	for taskType, want := range map[string]bool{"charge": true, "other": false, "own": false} {
		if reply := call("GET", fmt.Sprintf("/tasks/poll/batch/%s?timeout=5000", taskType), nil); !strings.Contains(reply, "taskId") || strings.Contains(reply, "made-up") != want {
			t.Errorf("a forked task of the type %s is %s", taskType, reply)
		}
	}

	if run := team.AwaitEnd(team.MustStart("order", nil)); !strings.Contains(run.ReasonForIncompletion, "CONDUCTOR_SECRET_shared is not granted") {
		t.Errorf("without the grant: %+v", run)
	}
}
