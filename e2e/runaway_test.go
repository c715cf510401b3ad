package e2e

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
)

const (
	// The gate is a worker's task, so that the run has its id before the script begins.
	runawayWorkflow = `{"name": "runaway", "tasks": [
		{"name": "gate", "taskReferenceName": "gate"},
		{"name": "script", "taskReferenceName": "script", "type": %q, "retryCount": 0, "inputParameters": {%q: %q}}]}`

	ordinaryWorkflow = `{"name": "ordinary", "outputParameters": {"n": "${negate.output.result}"}, "tasks": [
		{"name": "fetch", "taskReferenceName": "fetch"},
		{"name": "double", "taskReferenceName": "double", "type": "INLINE",
		 "inputParameters": {"n": "${fetch.output.n}", "expression": "$.n * 2"}},
		{"name": "negate", "taskReferenceName": "negate", "type": "JSON_JQ_TRANSFORM",
		 "inputParameters": {"n": "${double.output.result}", "queryExpression": "0 - .n"}}]}`
)

func TestRunawayScriptsFailAlone(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	for _, c := range []struct {
		name, taskType, key, source string
		reason                      string
		endless                     bool
	}{
		{"an endless loop", "INLINE", "expression", "while (true) {}", "time", true},
		{"a 4 GB string", "INLINE", "expression", "'x'.repeat(2 ** 32)", "memory|length", false},
		{"an endless query", "JSON_JQ_TRANSFORM", "queryExpression", "0 | until(. < 0; . + 1)", "time", true},
		{"a query for a huge list", "JSON_JQ_TRANSFORM", "queryExpression", "[] | .[500000000] = 1", "memory|large", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			node := harness.Start(t, harness.Options{Args: []string{"--script-timeout", "8s"}})
			node.Register(fmt.Sprintf(runawayWorkflow, c.taskType, c.key, c.source), ordinaryWorkflow)
			id := node.MustStart("runaway", nil)
			gate, opened := node.AwaitTask("gate"), make(chan error, 1)
			go func() { opened <- node.Complete(gate, nil) }()
			if c.endless {
				time.Sleep(time.Second) // lets the script begin
			}

			for range 3 {
				finishOrdinaryRun(t, node)
			}
			if run, err := node.Workflow(id); err != nil || c.endless && run.Status != "RUNNING" {
				t.Errorf("the other runs finished only after the script had ended: %+v, %v", run, err)
			}

			if err := <-opened; err != nil {
				t.Fatal(err)
			}
			run := node.AwaitEnd(id)
			script := run.Tasks[len(run.Tasks)-1]
			failed := regexp.MustCompile("^FAILED.*(?i:" + c.reason + ")").MatchString(script.Status + " " + script.ReasonForIncompletion)
			if run.Status != "FAILED" || script.ReferenceTaskName != "script" || !failed {
				t.Errorf("want the script to fail for its %s, got %+v", c.reason, run)
			}
			finishOrdinaryRun(t, node)
		})
	}
}

func finishOrdinaryRun(t *testing.T, node *harness.Node) {
	t.Helper()
	id := node.MustStart("ordinary", nil)
	if err := node.Complete(node.AwaitTask("fetch"), map[string]any{"n": 21}); err != nil {
		t.Fatal(err)
	}
	if run := node.AwaitEnd(id); run.Status != "COMPLETED" || run.Output["n"] != -42.0 {
		t.Fatalf("an ordinary run came to %+v", run)
	}
}
