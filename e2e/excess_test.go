package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
)

var megabyte = strings.Repeat("x", 1<<20)

func wantStatus(t *testing.T, err error, status int, words string) {
	t.Helper()
	if refusal, ok := errors.AsType[*harness.StatusError](err); !ok || refusal.Status != status || !strings.Contains(refusal.Body, words) {
		t.Errorf("want %d with %q, got %v", status, words, err)
	}
}

func TestATaskDefinitionCopiedTooOftenRefusesTheStart(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	node.Must("POST", "/metadata/taskdefs", fmt.Sprintf(`[{"name": "large", "description": %q}]`, megabyte), nil)
	var tasks []string
	for i := range 5000 {
		tasks = append(tasks, fmt.Sprintf(`{"name": "large", "taskReferenceName": "t%d"}`, i))
	}
	node.Register(`{"name": "copies", "tasks": [` + strings.Join(tasks, ",") + `]}`)
	_, err := node.StartWorkflow("copies", nil)
	wantStatus(t, err, http.StatusBadRequest, "64 MB")
}

func TestABranchingRecursionMeetsTheDepthLimit(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	const branch = `[{"name": "again", "taskReferenceName": %q, "type": "SUB_WORKFLOW", "subWorkflowParam": {"name": "twice"}, "inputParameters": {"n": 1}}]`
	node.Register(`{"name": "twice", "tasks": [
		{"name": "fork", "taskReferenceName": "fork", "type": "FORK_JOIN", "forkTasks": [` + fmt.Sprintf(branch+","+branch, "left", "right") + `]},
		{"name": "join", "taskReferenceName": "join", "type": "JOIN", "joinOn": ["left", "right"]}]}`)
	if run := node.AwaitEnd(node.MustStart("twice", nil)); run.Status != "FAILED" {
		t.Errorf("the run is %s", run.Status)
	}
}
