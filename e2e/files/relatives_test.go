package files

import (
	"fmt"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
)

func (r rig) fail(task harness.Task) {
	r.t.Helper()
	r.Must("POST", "/tasks", map[string]string{"workflowInstanceId": task.WorkflowInstanceID, "taskId": task.TaskID, "status": "FAILED_WITH_TERMINAL_ERROR"}, nil)
}

func (r rig) awaitRemoved(id string) {
	r.t.Helper()
	harness.Eventually(r.t, func() error {
		if _, err := r.Workflow(id); err == nil {
			return fmt.Errorf("run %s is still there", id)
		}
		return nil
	})
}

func TestRetentionLeavesTheFilesThatRelativesNeed(t *testing.T) {
	t.Parallel()
	const age = 10 * time.Second // the longest at which it sweeps every second
	p := inFolder(t)
	p.config.Retain = age
	r := serve(t, p)
	work := func(name string) string { return fmt.Sprintf(`{"name": %q, "taskReferenceName": %[1]q}`, name) }
	sub := func(name string) string {
		return fmt.Sprintf(`{"name": %q, "taskReferenceName": %[1]q, "type": "SUB_WORKFLOW", "subWorkflowParam": {"name": %[1]q}}`, name)
	}
	r.Register(`{"name": "leaf", "tasks": [`+work("extract")+`]}`, `{"name": "middle", "tasks": [`+sub("leaf")+`]}`,
		`{"name": "cleanup", "tasks": [`+work("cleanup")+`]}`, `{"name": "other", "tasks": [`+work("other")+`]}`,
		`{"name": "top", "failureWorkflow": "cleanup", "tasks": [`+sub("middle")+`, `+work("load")+`]}`)
	// A sweep takes the runs in the order of their ends, so it has passed all that ended before one that it removes.
	sweep := func() {
		id := r.MustStart("other", nil)
		r.ok(r.Complete(r.AwaitTask("other"), nil))
		r.advance(age)
		r.awaitRemoved(id)
	}

	top := r.MustStart("top", nil)
	extract := r.AwaitTask("extract")
	handle := r.write(extract.WorkflowInstanceID, noise(5))
	r.ok(r.Complete(extract, nil))
	r.fail(r.AwaitTask("load"))
	cleanup := r.AwaitTask("cleanup")
	sweep()
	sweep()
	r.has(top, handle, noise(5))
	r.has(cleanup.WorkflowInstanceID, handle, noise(5))

	r.ok(r.Complete(cleanup, nil))
	r.advance(age)
	r.awaitRemoved(top)
	r.awaitLeft(0)
}
