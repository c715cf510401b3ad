package e2e

import (
	"fmt"
	"sync"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
)

// Both the start and the worker's result lead to a step that reads a setting and then takes a while.
const slowStepsWorkflow = `{"name": "slow_steps", "outputParameters": {"region": "${last.output.result}"}, "tasks": [
	{"name": "first", "taskReferenceName": "first", "type": "INLINE", "inputParameters": %[1]s},
	{"name": "gate", "taskReferenceName": "gate"},
	{"name": "last", "taskReferenceName": "last", "type": "INLINE", "inputParameters": %[1]s}]}`

const slowStepInput = `{"region": "${workflow.env.region}",
	"expression": "const end = Date.now() + 300; while (Date.now() < end) {} $.region"}`

func TestConstantEditsDoNotStarveSlowSteps(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{Args: []string{"--script-timeout", "60s"}})
	node.Register(fmt.Sprintf(slowStepsWorkflow, slowStepInput))
	node.Must("PUT", "/environment/region", "north", nil)

	var editor sync.WaitGroup
	stop := make(chan struct{})
	defer editor.Wait()
	defer close(stop)
	editor.Go(func() {
		for edit := 0; ; edit++ {
			select {
			case <-stop:
				return
			case <-time.After(10 * time.Millisecond):
			}
			if err := node.Call("PUT", "/environment/unrelated", fmt.Sprint(edit), nil); err != nil {
				t.Error(err)
				return
			}
		}
	})

	id := node.MustStart("slow_steps", nil)
	node.Must("PUT", "/environment/region", "south", nil)
	if err := node.Complete(node.AwaitTask("gate"), nil); err != nil {
		t.Fatal(err)
	}
	if run := node.AwaitEnd(id); run.Status != "COMPLETED" || run.Output["region"] != "south" {
		t.Fatalf("the run came to %+v", run)
	}
}
