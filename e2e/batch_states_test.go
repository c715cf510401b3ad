package e2e

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/model"
)

func TestBatchesSayWhatTheyDoAndShareTheirReasons(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	node.Must("POST", "/metadata/taskdefs", `[{"name": "shard", "retryDelaySeconds": 3600},
		{"name": "unserved", "retryCount": 0, "pollTimeoutSeconds": 1, "timeoutPolicy": "RETRY"}]`, nil)
	node.Register(`{"name": "child", "tasks": [{"name": "unserved", "taskReferenceName": "a"}]}`)
	start := func(name, body string) string {
		node.Register(fmt.Sprintf(`{"name": %q, "tasks": [{"name": "each", "taskReferenceName": "each", "type": "FOR_EACH",
			"inputParameters": {"items": [1, 2, 3, 4, 5, 6], "maxConcurrency": 6}, "loopOver": [%s]}]}`, name, body))
		return node.MustStart(name, nil)
	}
	progressOf := func(id string) (progress model.ForEachProgress) {
		node.Must("GET", "/workflow/"+id+"/foreach/each", nil, &progress)
		return progress
	}
	parent := start("parent", `{"name": "c", "taskReferenceName": "c", "type": "SUB_WORKFLOW", "subWorkflowParam": {"name": "child"}}`)
	id := start("shards", `{"name": "shard", "taskReferenceName": "shard"}, {"name": "ask", "taskReferenceName": "ask", "type": "HUMAN"}`)
	for _, status := range []string{"FAILED", "FAILED", "COMPLETED"} {
		task := node.AwaitTask("shard")
		node.Must("POST", "/tasks", model.TaskResult{
			WorkflowInstanceID: id, TaskID: task.TaskID, Status: model.TaskStatus(status), ReasonForIncompletion: "lost " + task.TaskID,
		}, nil)
	}
	node.AwaitTask("shard")
	got := progressOf(id)
	if got.Activity != (model.BatchActivity{Held: 1, Backoff: 2, Queued: 2, Waiting: 1}) ||
		!reflect.DeepEqual(got.Retrying, []model.BatchError{{Reason: "lost …", Count: 2}}) {
		t.Errorf("got %+v", got)
	}
	node.AwaitEnd(parent)
	if got := progressOf(parent).Errors; len(got) != 1 || got[0].Count != 6 {
		t.Errorf("the children's timeouts are grouped as %+v", got)
	}
}
