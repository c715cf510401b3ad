package e2e

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/model"
)

func TestConcernsLastUntilMendedOrDismissedOnSQLite(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	followConcerns(t, node, node)
}

func TestConcernsLastUntilMendedOrDismissedOnTwoNodes(t *testing.T) {
	t.Parallel()
	nodes := harness.StartCluster(t, 2, harness.Options{DB: pgtest.URL(t)})
	followConcerns(t, nodes[0], nodes[1])
}

// awaitConcerns takes each as its kind, name and count.
func awaitConcerns(t *testing.T, node *harness.Node, want ...string) (list model.Attention) {
	t.Helper()
	harness.Eventually(t, func() error {
		list = model.Attention{}
		node.Must("GET", "/attention", nil, &list)
		var got []string
		for _, concern := range list.Concerns {
			got = append(got, fmt.Sprint(concern.Kind, " ", concern.Name, " ", concern.Count))
		}
		if !slices.Equal(got, want) {
			return fmt.Errorf("the concerns are %q, not %q", got, want)
		}
		return nil
	})
	return list
}

const asking = `{"name": "asking", "tasks": [{"name": "ask", "taskReferenceName": "ask", "type": "HUMAN"}]}`

func followConcerns(t *testing.T, node, other *harness.Node) {
	node.Register(asking)
	fail := func() string {
		id := node.MustStart("asking", nil)
		node.Must("POST", "/tasks/"+id+"/ask/FAILED_WITH_TERMINAL_ERROR", "{}", nil)
		node.AwaitEnd(id)
		return id
	}
	dismiss := func(list model.Attention) {
		for _, concern := range list.Concerns {
			node.Must("POST", "/attention/dismiss", model.Dismissal{ConcernKey: concern.ConcernKey, Through: list.Time}, nil)
		}
	}
	first, second := fail(), fail()
	node.Must("POST", "/workflow/"+second+"/retry", nil, nil)
	seen := awaitConcerns(t, other, "RUNS_FAILED asking 1")
	if seen.Concerns[0].WorkflowID != first {
		t.Errorf("the concern is %+v", seen.Concerns[0])
	}
	fail()
	dismiss(seen)
	dismiss(awaitConcerns(t, other, "RUNS_FAILED asking 1")) // the one that had not been seen
	other.Restart()
	awaitConcerns(t, other)

	node.Must("POST", "/event", `{"name": "h", "event": "conductor:e", "active": true,
		"actions": [{"action": "start_workflow", "start_workflow": {"name": "late"}}]}`, nil)
	node.Must("POST", "/event/publish", `{"event": "conductor:e", "payload": {}}`, nil)
	node.Must("POST", "/scheduler/schedules", `{"name": "s", "cronExpression": "0 0 0 29 2 *", "startWorkflowRequest": {"name": "absent"}}`, nil)
	node.Must("POST", "/scheduler/schedules/s/trigger", nil, nil)
	node.Must("POST", "/scheduler/admin/pause", nil, nil)
	node.Must("PUT", "/tasks/queue/empty/pause", nil, nil)
	seen = awaitConcerns(t, other, "HANDLER_FAILED h 1", "SCHEDULE_FAILED s 1", "QUEUE_PAUSED empty 0", "SCHEDULER_PAUSED  0")
	if !strings.Contains(seen.Concerns[0].Reason, "late") || !strings.Contains(seen.Concerns[1].Reason, "absent") {
		t.Errorf("the concerns are %+v", seen.Concerns)
	}
	node.Register(`{"name": "late", "tasks": [{"name": "unserved", "taskReferenceName": "a"}]}`)
	node.Must("POST", "/event/log/replay?handler=h", nil, nil)
	node.Must("DELETE", "/scheduler/schedules/s", nil, nil)
	node.Must("POST", "/scheduler/admin/resume", nil, nil)
	dismiss(awaitConcerns(t, other, "NO_WORKER unserved 1", "QUEUE_PAUSED empty 0"))
	awaitConcerns(t, other)
	node.Must("PUT", "/tasks/queue/empty/resume", nil, nil)
	node.Must("PUT", "/tasks/queue/empty/pause", nil, nil)
	awaitConcerns(t, other, "QUEUE_PAUSED empty 0")
}

func TestATimeoutUnderAlertOnlyIsToldOnce(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	node.Must("POST", "/metadata/taskdefs", `[{"name": "idle", "timeoutPolicy": "ALERT_ONLY", "pollTimeoutSeconds": 1}]`, nil)
	node.Register(`{"name": "run", "timeoutSeconds": 1, "tasks": [{"name": "ask", "taskReferenceName": "ask", "type": "HUMAN"}]}`,
		`{"name": "task", "tasks": [{"name": "idle", "taskReferenceName": "idle"}]}`)
	run := node.MustStart("run", nil)
	awaitConcerns(t, node, "OVERDUE run 1")
	node.MustStart("task", nil)
	if late := awaitConcerns(t, node, "OVERDUE task 1", "OVERDUE run 1", "NO_WORKER idle 1").Concerns[0]; late.Ref != "idle" {
		t.Errorf("the concern is %+v", late)
	}
	task := node.AwaitTask("idle")
	node.Must("PUT", "/workflow/decide/"+run, nil, nil)
	node.Must("DELETE", "/workflow/"+run, nil, nil)
	if err := node.Complete(task, nil); err != nil {
		t.Fatal(err)
	}
	awaitConcerns(t, node)
	reply, err := http.Get(node.URL + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	metrics, _ := io.ReadAll(reply.Body)
	for _, told := range []string{
		"a workflow is overdue", "a task is overdue", `workflows_overdue_total{workflow="run"} 1`, `tasks_overdue_total{task_type="idle"} 1`,
	} {
		if count := strings.Count(node.Log()+string(metrics), told); count != 1 {
			t.Errorf("%q is told %d times", told, count)
		}
	}
	node.Must("POST", "/workflow/"+run+"/retry", nil, nil)
	awaitConcerns(t, node, "OVERDUE run 1")
}

func TestIfOpenRefusesWhatComesTooLate(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	node.Register(asking)
	answer := func(id, who, output string) error {
		run, err := node.Workflow(id)
		return errors.Join(err, node.Call("POST", "/tasks", fmt.Sprintf(
			`{"workflowInstanceId": %q, "taskId": %q, "status": "COMPLETED", "workerId": %q, "outputData": %s, "ifOpen": true}`,
			id, run.Tasks[0].TaskID, who, output), nil))
	}
	refused := func(err error, why string) {
		t.Helper()
		if status, ok := errors.AsType[*harness.StatusError](err); !ok || status.Status != http.StatusConflict || !strings.Contains(status.Body, why) {
			t.Errorf("got %v, not a conflict about %q", err, why)
		}
	}
	answered, stopped, failed := node.MustStart("asking", nil), node.MustStart("asking", nil), node.MustStart("asking", nil)
	if err := errors.Join(answer(answered, "ann", `{"ok": true}`), answer(answered, "ann", `{"ok": true}`)); err != nil {
		t.Fatal(err)
	}
	refused(answer(answered, "ann", `{"ok": false}`), "already COMPLETED by ann")
	refused(answer(answered, "bob", `{"ok": true}`), "already COMPLETED by ann")
	node.Must("DELETE", "/workflow/"+stopped+"?ifOpen=true", nil, nil)
	refused(answer(stopped, "ann", `{}`), "the run is TERMINATED")
	node.Must("POST", "/tasks/"+failed+"/ask/FAILED_WITH_TERMINAL_ERROR", "{}", nil)
	refused(node.Call("DELETE", "/workflow/"+failed+"?ifOpen=true", nil, nil), "stays FAILED")
}

func TestADotSegmentIsRefusedAsAName(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	const tasks = `"tasks": [{"name": "a", "taskReferenceName": "a"}]`
	for route, body := range map[string]string{
		"/metadata/workflow":   `{"name": %q, ` + tasks + `}`,
		"/metadata/taskdefs":   `[{"name": %q}]`,
		"/event":               `{"name": %q, "event": "conductor:e", "actions": [{"action": "start_workflow", "start_workflow": {"name": "w"}}]}`,
		"/metadata/alerts":     `{"name": %q, "type": "RUN_FAILED", "sink": "conductor:alerts"}`,
		"/scheduler/schedules": `{"name": %q, "cronExpression": "0 0 0 29 2 *", "startWorkflowRequest": {"name": "w"}}`,
		"/rollouts":            `{"name": %q, "workflowName": "w", "skill": {"id": "s", "version": 1, ` + tasks + `}}`,
	} {
		for _, name := range []string{".", ".."} {
			if err := node.Call("POST", route, fmt.Sprintf(body, name), nil); err == nil || !strings.Contains(err.Error(), "part of a URL") {
				t.Errorf("%s answers %v to the name %s", route, err, name)
			}
		}
		node.Must("POST", route, fmt.Sprintf(body, "..."), nil)
	}
}
