package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/attaccatest"
	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/core/plan"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

var longestName = strings.Repeat("n", plan.MaxNameBytes)

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func requestFor(t *testing.T, tasks string) model.StartWorkflowRequest {
	request := model.StartWorkflowRequest{Name: "flow"}
	succeed(t, wire.Decode(fmt.Appendf(nil, `{"name": "flow", "tasks": [%s]}`, tasks), &request.WorkflowDef))
	return request
}

func TestAQueueNameTooLongToStoreFailsTheRun(t *testing.T) {
	c := attaccatest.New(t).Client
	request := requestFor(t, `{"name": "first", "taskReferenceName": "first"}, {"name": "`+longestName+`", "taskReferenceName": "second"}`)
	request.TaskToDomain = map[string]string{longestName: longestName}
	id, err := c.StartWith(t.Context(), request)
	succeed(t, err)
	succeed(t, c.UpdateByRef(t.Context(), id, "first", model.TaskCompleted, nil))
	run, err := c.Workflow(t.Context(), id)
	succeed(t, err)
	if reason := run.ReasonForIncompletion; run.Status != model.WorkflowFailed || !strings.Contains(reason, "longer than 1024 bytes") {
		t.Errorf("the run is %s: %s", run.Status, reason)
	}
}

func TestASkillWhoseReferencesAreTooLongToStoreIsRefused(t *testing.T) {
	c := attaccatest.New(t).Client
	id, err := c.StartWith(t.Context(), requestFor(t, `{"name": "first", "taskReferenceName": "first"}, {"name": "second", "taskReferenceName": "second"}`))
	succeed(t, err)
	skill, err := client.Skill{ID: longestName[:200], Before: "second", Steps: []client.Step{client.Task(longestName)}}.Build()
	succeed(t, err)
	answers, err := c.AddSkills(t.Context(), id, skill)
	succeed(t, err)
	if answers[0].Verdict != model.SkillInvalid {
		t.Errorf("the verdict is %s", answers[0].Verdict)
	}
	succeed(t, c.UpdateByRef(t.Context(), id, "first", model.TaskCompleted, nil))
}

// An empty type names no queue, so no worker could ever take the task.
func TestATaskWithAnEmptyTypeIsNeverScheduled(t *testing.T) {
	const task = `{"name": "job", "taskReferenceName": "job", "type": ""}`
	c := attaccatest.New(t).Client
	if _, err := c.StartWith(t.Context(), requestFor(t, task)); err == nil || !strings.Contains(err.Error(), "tasks[0].type: must not be empty") {
		t.Errorf("the start got %v", err)
	}
	id, err := c.StartWith(t.Context(), requestFor(t, `{"name": "fork", "taskReferenceName": "fork", "type": "FORK_JOIN_DYNAMIC",
		"dynamicForkTasksParam": "tasks", "dynamicForkTasksInputParamName": "inputs", "inputParameters": {"tasks": [`+task+`], "inputs": {"job": {}}}},
		{"name": "join", "taskReferenceName": "join", "type": "JOIN"}`))
	succeed(t, err)
	if err := c.Await(t.Context(), id, nil); err == nil || !strings.Contains(err.Error(), "type is empty") {
		t.Errorf("the fork ended with %v", err)
	}
}
