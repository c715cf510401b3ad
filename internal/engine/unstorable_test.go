package engine_test

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/attaccatest"
	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/fault"
	"github.com/attacca-engine/attacca/internal/plan"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/systask"
	"github.com/attacca-engine/attacca/internal/wire"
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

// choosyStore refuses the output of countedCalls.
type choosyStore struct{ store.Store }

func (s choosyStore) Commit(ctx context.Context, batch *store.Batch) (*store.Outcome, error) {
	for _, change := range batch.Changes {
		for _, write := range change.Tasks {
			if write.After != nil && bytes.Contains(write.After.Output.Data, []byte("unstorable")) {
				return nil, fault.Invalid("the output is refused")
			}
		}
	}
	return s.Store.Commit(ctx, batch)
}

type countedCalls struct{ atomic.Int64 }

func (c *countedCalls) Run(context.Context, any) systask.Result {
	c.Add(1)
	return systask.Result{Output: []byte(`{"response":"unstorable"}`)}
}

func TestACallWhoseOutcomeIsRefusedFailsItsTask(t *testing.T) {
	db, err := sqlite.OpenMemory(t.Context())
	succeed(t, err)
	defer db.Close()
	calls := new(countedCalls)
	e := engine.New(engine.Options{
		Store: choosyStore{db}, Catalog: catalog.New(db, catalog.Options{Now: db.Now}), HTTP: calls, Logger: slog.New(slog.DiscardHandler),
	})
	e.Launch()
	defer e.Stop(0)
	request := requestFor(t, `{"name": "call", "taskReferenceName": "call", "type": "HTTP",
		"inputParameters": {"uri": "http://127.0.0.1/"}, "taskDefinition": {"name": "call", "retryCount": 0}}`)
	id, err := e.Start(t.Context(), &request)
	succeed(t, err)
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		run, err := e.Header(t.Context(), id)
		succeed(t, err)
		if run.Status.Terminal() {
			if run.Status != model.WorkflowFailed || !strings.Contains(run.Reason, "the output is refused") || calls.Load() != 1 {
				t.Errorf("after %d calls the run is %s: %s", calls.Load(), run.Status, run.Reason)
			}
			return
		}
	}
	t.Errorf("the run is still open after %d calls", calls.Load())
}
