package files

import (
	"fmt"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/client"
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

// age is the longest retention at which it sweeps every second.
const age = 10 * time.Second

func work(name string) string { return fmt.Sprintf(`{"name": %q, "taskReferenceName": %[1]q}`, name) }

func sub(name string) string {
	return fmt.Sprintf(`{"name": %q, "taskReferenceName": %[1]q, "type": "SUB_WORKFLOW", "subWorkflowParam": {"name": %[1]q}}`, name)
}

// sweep waits for one. It takes the runs in the order of their ends, so it has passed all that ended before one that it removes.
func (r rig) sweep() {
	r.t.Helper()
	id := r.open()
	r.ok(r.Complete(r.AwaitTask("work"), nil))
	r.advance(age)
	r.awaitRemoved(id)
}

func TestRetentionLeavesTheFilesThatRelativesNeed(t *testing.T) {
	t.Parallel()
	p := inFolder(t)
	p.config.Retain = age
	r := serve(t, p)
	r.Register(`{"name": "leaf", "tasks": [`+work("extract")+`]}`, `{"name": "middle", "tasks": [`+sub("leaf")+`]}`,
		`{"name": "cleanup", "tasks": [`+work("cleanup")+`]}`,
		`{"name": "top", "failureWorkflow": "cleanup", "tasks": [`+sub("middle")+`, `+work("load")+`]}`)

	top := r.MustStart("top", nil)
	extract := r.AwaitTask("extract")
	handle := r.write(extract.WorkflowInstanceID, noise(5))
	r.ok(r.Complete(extract, nil))
	r.fail(r.AwaitTask("load"))
	cleanup := r.AwaitTask("cleanup")
	r.sweep()
	r.sweep()
	r.has(top, handle, noise(5))
	r.has(cleanup.WorkflowInstanceID, handle, noise(5))

	r.ok(r.Complete(cleanup, nil))
	r.advance(age)
	r.awaitRemoved(top)
	r.awaitLeft(0)
}

func TestAJobReadsTheFilesOfTheRunThatItHasConsumed(t *testing.T) {
	t.Parallel()
	for name, placeOf := range map[string]func(*testing.T) place{"folder": inFolder, "postgres": inPostgres} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := placeOf(t)
			p.config.Retain = age
			passFilesDownstream(serve(t, p))
		})
	}
}

func passFilesDownstream(r rig) {
	const await = `{"name": "up", "taskReferenceName": "up", "type": "AWAIT_WORKFLOW", "inputParameters": {"name": "up", "namespace": "default"}}`
	start := func(in rig, name, night string) (id string) {
		in.Must("POST", "/workflow", map[string]string{"name": name, "partition": night}, &id)
		return id
	}
	refused := func(what string, in rig, run, handle string, want error) {
		_, err := in.read(run, handle)
		r.fails(what, err, want)
	}
	r.Register(`{"name": "leaf", "tasks": [`+work("extract")+`]}`, `{"name": "up", "sharedWith": ["*"], "tasks": [`+sub("leaf")+`]}`,
		`{"name": "loader", "tasks": [`+work("load")+`]}`, `{"name": "cleanup", "tasks": [`+work("cleanup")+`]}`,
		`{"name": "down", "failureWorkflow": "cleanup", "tasks": [`+await+`, `+sub("loader")+`]}`)
	team := r.through(r.CreateNamespace("team"))
	team.Register(`{"name": "down", "tasks": [` + await + `, ` + work("load") + `]}`)

	up, down, otherNight := start(r, "up", "mon"), start(r, "down", "mon"), start(r, "down", "tue")
	extract := r.AwaitTask("extract")
	own, ofChild := r.write(up, noise(5)), r.write(extract.WorkflowInstanceID, noise(6))
	refused("a run that still waits", r, down, own, client.ErrForbidden)
	r.ok(r.Complete(extract, nil))
	load := r.AwaitTask("load")
	readsBoth := func(run string) {
		r.t.Helper()
		r.has(run, own, noise(5))
		r.has(run, ofChild, noise(6))
	}
	readsBoth(down)
	refused("another night's run", r, otherNight, own, client.ErrForbidden)
	refused("the upstream run", r, up, r.write(down, noise(7)), client.ErrForbidden)
	foreign := start(team, "down", "mon")
	foreignLoad := team.AwaitTask("load")
	refused("another namespace", team, foreign, own, client.ErrNotFound)
	r.ok(team.Complete(foreignLoad, nil))

	r.sweep()
	readsBoth(load.WorkflowInstanceID)
	r.fail(load)
	cleanup := r.AwaitTask("cleanup")
	r.sweep()
	readsBoth(cleanup.WorkflowInstanceID)

	r.ok(r.Complete(cleanup, nil))
	r.advance(age)
	r.awaitRemoved(up)
	r.awaitLeft(0)
}
