package e2e

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/model"
)

func TestAWorkerIsRetiredOnSQLite(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{Args: []string{"--max-body", "1MB"}})
	retireWorker(t, node, node)
}

func TestAWorkerIsRetiredThroughAnotherNode(t *testing.T) {
	t.Parallel()
	nodes := harness.StartCluster(t, 2, harness.Options{DB: pgtest.URL(t), Args: []string{"--max-body", "1MB"}})
	retireWorker(t, nodes[0], nodes[1])
}

func expectMetrics(t *testing.T, node *harness.Node, lines ...string) {
	t.Helper()
	response, err := http.Get(node.URL + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	for _, line := range lines {
		if !strings.Contains(string(metrics), "\n"+line+"\n") {
			t.Errorf("the metrics lack %s: %v", line, err)
		}
	}
}

// retireWorker has the workers talk to one node, and the operator to another.
func retireWorker(t *testing.T, workers, operator *harness.Node) {
	const old = `lab\old`
	path := "/workers/" + url.PathEscape(old)
	operator.Register(`{"name": "job", "tasks": [{"name": "pack", "taskReferenceName": "pack"}]}`)
	exchange := func(node *harness.Node, worker string, waitMillis int, results ...model.TaskResult) []model.Task {
		var reply struct{ Tasks []model.Task }
		request := model.Exchange{WorkerID: worker, Slots: 1, TaskTypes: []string{"pack", "ship"}, WaitMillis: waitMillis, Results: results}
		if err := node.Call(http.MethodPost, "/tasks/exchange", request, &reply); err != nil {
			t.Error(err)
		}
		return reply.Tasks
	}
	take := func(node *harness.Node, worker string) model.Task {
		t.Helper()
		tasks := exchange(node, worker, 5000)
		if len(tasks) != 1 {
			t.Fatalf("%s got %d tasks", worker, len(tasks))
		}
		return tasks[0]
	}
	result := func(task model.Task, worker string, status model.TaskStatus) model.TaskResult {
		return model.TaskResult{WorkflowInstanceID: task.WorkflowInstanceID, TaskID: task.TaskID, WorkerID: worker, Status: status}
	}
	expect := func(task model.Task, status, worker string) {
		t.Helper()
		var now harness.Task
		if operator.Must(http.MethodGet, "/tasks/"+task.TaskID, nil, &now); now.Status != status || now.WorkerID != worker {
			t.Fatalf("the task is %s with %q, want %s with %q", now.Status, now.WorkerID, status, worker)
		}
	}
	for range 3 {
		operator.MustStart("job", nil)
	}
	done, lost, retaken := take(workers, old), take(workers, old), take(workers, old)
	workers.Must(http.MethodPost, "/tasks/"+lost.TaskID+"/heartbeat", map[string]any{"workerId": old, "checkpoint": map[string]int{"row": 7}}, nil)

	// A poll that already waits gets nothing, and does not keep the task from one that has waited longer.
	got := map[string]chan []model.Task{"new": make(chan []model.Task, 1), old: make(chan []model.Task, 1)}
	for _, worker := range []string{"new", old} {
		go func() { got[worker] <- exchange(workers, worker, 2000) }()
		time.Sleep(100 * time.Millisecond)
	}
	operator.Must(http.MethodPut, path+"/drain", nil, nil)
	operator.MustStart("job", nil)
	if tasks := <-got[old]; len(tasks) > 0 {
		t.Fatal("the waiting poll of a drained worker got a task")
	}
	next := <-got["new"]
	if len(next) == 0 { // its time was up before the start
		next = append(next, take(workers, "new"))
	}
	exchange(workers, "new", 0, result(next[0], "new", model.TaskFailedWithTerminalError))

	operator.MustStart("job", nil)
	if tasks := exchange(workers, old, 0, result(done, old, model.TaskCompleted)); len(tasks) > 0 {
		t.Fatal("a drained worker got a task with its result")
	}
	expect(done, "COMPLETED", old)
	want := []model.Worker{
		{WorkerID: old, TaskTypes: []string{"pack", "ship"}, Held: 2, Completed: 1, Drained: true},
		{WorkerID: "new", TaskTypes: []string{"pack", "ship"}, Failed: 1},
	}
	harness.Eventually(t, func() error {
		var listed []model.Worker
		operator.Must(http.MethodGet, "/workers", nil, &listed)
		for i, w := range listed {
			if w.LastSeen == 0 || w.P50Ms == nil || w.P95Ms == nil {
				return fmt.Errorf("a time is missing from %+v", w)
			}
			listed[i].LastSeen, listed[i].P50Ms, listed[i].P95Ms = 0, nil, nil
		}
		if !reflect.DeepEqual(listed, want) {
			return fmt.Errorf("the workers are %+v", listed)
		}
		return nil
	})
	var found model.SearchResult[model.TaskSummary]
	operator.Must(http.MethodGet, "/tasks/search?query="+url.QueryEscape(`status = IN_PROGRESS AND workerId = 'lab*'`), nil, &found)
	if found.TotalHits != 2 || found.Results[0].WorkerID != old {
		t.Fatalf("the search found %+v", found)
	}

	workers.Restart()
	if tasks, err := workers.Poll("pack", old, 5, 0); err != nil || len(tasks) > 0 {
		t.Fatalf("after a restart the drained worker got %d tasks: %v", len(tasks), err)
	}
	take(workers, "new")
	var released model.Released
	if operator.Must(http.MethodPost, path+"/release", nil, &released); released.Released != 2 {
		t.Fatalf("%d tasks were released", released.Released)
	}
	expectMetrics(t, operator, `attacca_tasks_released_total{task_type="pack"} 2`, "attacca_workers_drained 1", "attacca_calls_under_way 0")
	again := take(workers, "new")
	if again.TaskID != lost.TaskID {
		lost, retaken = retaken, lost
	} else if !strings.Contains(string(again.Checkpoint), "7") {
		t.Errorf("the checkpoint is %s", again.Checkpoint)
	}
	if again.TaskID != lost.TaskID || again.IdempotencyKey != lost.IdempotencyKey || again.RetryCount != 0 || again.StartTime <= lost.StartTime {
		t.Fatalf("%+v was offered again as %+v", lost, again)
	}

	// No kind of result from the old worker counts.
	oversized, strict := result(lost, old, model.TaskCompleted), result(lost, old, model.TaskCompleted)
	oversized.OutputData, strict.IfOpen = model.Object(`{"pad":"`+strings.Repeat("x", 1<<20)+`"}`), true
	for status, refused := range map[int]model.TaskResult{http.StatusRequestEntityTooLarge: oversized, http.StatusConflict: strict} {
		err := workers.Call(http.MethodPost, "/tasks", refused, nil)
		if refusal, ok := errors.AsType[*harness.StatusError](err); !ok || refusal.Status != status {
			t.Errorf("the answer is %.200v, want %d", err, status)
		}
	}
	exchange(workers, old, 0, result(lost, old, model.TaskCompleted), result(retaken, old, model.TaskFailed))
	workers.Must(http.MethodPost, "/tasks/"+lost.WorkflowInstanceID+"/pack/COMPLETED?workerid="+url.QueryEscape(old), "{}", nil)
	expect(lost, "IN_PROGRESS", "new")
	expect(retaken, "SCHEDULED", "")

	// The node that gets this result has not seen the claim.
	operator.Must(http.MethodPut, path+"/resume", nil, nil)
	workers.Must(http.MethodPost, "/tasks", result(take(operator, old), old, model.TaskCompleted), nil)
	expect(retaken, "COMPLETED", old)
}
