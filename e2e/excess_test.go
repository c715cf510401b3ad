package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

var megabyte = strings.Repeat("x", 1<<20)

func wantStatus(t *testing.T, err error, status int, words string) {
	t.Helper()
	if refusal, ok := errors.AsType[*harness.StatusError](err); !ok || refusal.Status != status || !strings.Contains(refusal.Body, words) {
		t.Errorf("want %d with %q, got %v", status, words, err)
	}
}

func TestARunTooLargeForOneReplyIsReadInPages(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	node.Register(fmt.Sprintf(`{"name": "long", "tasks": [
		{"name": "loop", "taskReferenceName": "loop", "type": "DO_WHILE", "items": "${workflow.input.passes}",
		 "loopOver": [{"name": "noop", "taskReferenceName": "noop", "type": "NOOP", "description": %q}]},
		{"name": "last", "taskReferenceName": "last"}]}`, megabyte))
	id := node.MustStart("long", map[string]any{"passes": make([]int, 2100)})
	node.AwaitTask("last")

	wantStatus(t, node.Call("GET", "/workflow/"+id, nil, nil), http.StatusRequestEntityTooLarge, "512 MB")
	node.Must("GET", "/workflow/"+id+"?includeTasks=false", nil, nil)
	var page struct {
		TotalHits int
		Results   []harness.Task
	}
	node.Must("GET", "/workflow/"+id+"/tasks?start=2100&count=5", nil, &page)
	if page.TotalHits != 2102 || len(page.Results) != 2 || page.Results[0].ReferenceTaskName != "noop__2100" {
		t.Errorf("the last page is %+v", page)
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
