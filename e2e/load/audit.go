package load

import (
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
)

// clockTolerance covers the difference between the server's reading of the time and the test's.
const clockTolerance = 100 * time.Millisecond

type searchPage struct {
	Results []struct{ WorkflowID string }
}

// Finish lets the open runs end, stops the workers, and checks that every acknowledged start and
// result is stored, and that every stored run took each step once and has the right output.
func (l *Load) Finish() {
	l.t.Helper()
	l.starting.Lock()
	l.draining = true
	l.starting.Unlock()
	l.awaitAllEnded()
	l.stop()

	a := audit{Load: l, runs: map[string]harness.Workflow{}, tasks: map[string]harness.Task{}}
	for _, shape := range shapes {
		for _, id := range l.search("workflowType = " + shape.name) {
			a.checkRun(shape, id)
		}
	}
	a.checkStarts()
	a.checkResults()
	a.checkChildren()
	l.t.Logf("%d runs (%d starts acknowledged), %d results acknowledged, %d attempts timed out",
		len(a.runs), len(l.starts), len(l.results), a.timedOut)
}

func (l *Load) awaitAllEnded() {
	l.t.Helper()
	l.await(func() error {
		var open searchPage
		if err := l.client.Call(http.MethodGet, "/workflow/search?size=1&query=status%3DRUNNING", nil, &open); err != nil || len(open.Results) == 0 {
			return err
		}
		run, _ := l.client.Workflow(open.Results[0].WorkflowID)
		return fmt.Errorf("a run has not ended: %+v", run)
	})
}

func (l *Load) search(query string) (ids []string) {
	l.t.Helper()
	for {
		var page searchPage
		l.client.Must(http.MethodGet, fmt.Sprintf("/workflow/search?start=%d&size=1000&query=%s", len(ids), url.QueryEscape(query)), nil, &page)
		if len(page.Results) == 0 {
			return ids
		}
		for _, run := range page.Results {
			ids = append(ids, run.WorkflowID)
		}
	}
}

type audit struct {
	*Load
	runs     map[string]harness.Workflow
	tasks    map[string]harness.Task
	timedOut int
}

func (a *audit) checkRun(shape shape, id string) {
	run := a.client.AwaitEnd(id)
	a.runs[id] = run
	steps, completed := 0, map[string]bool{}
	for _, task := range run.Tasks {
		a.tasks[task.TaskID] = task
		switch {
		case task.Status == "TIMED_OUT" && task.TaskType == "add":
			a.timedOut++
			continue
		case task.Status != "COMPLETED":
			a.t.Errorf("run %s: task %s is %s: %s", id, task.ReferenceTaskName, task.Status, task.ReasonForIncompletion)
		case completed[task.ReferenceTaskName]:
			a.t.Errorf("run %s: task %s completed twice", id, task.ReferenceTaskName)
		case task.TaskType == "add":
			steps++
		}
		completed[task.ReferenceTaskName] = true
	}
	n, _ := run.Input["n"].(float64)
	if run.Status != "COMPLETED" || run.Output["sum"] != shape.sum(n) || steps != shape.steps {
		a.t.Errorf("want a %s run COMPLETED in %d steps with the sum %v, got %+v", shape.name, shape.steps, shape.sum(n), run)
	}
}

func (a *audit) checkStarts() {
	for id, n := range a.starts {
		if run, stored := a.runs[id]; !stored || run.Input["n"] != n {
			a.t.Errorf("the acknowledged start of run %s with n=%v is lost; stored: %+v", id, n, run)
		}
	}
}

// checkResults allows for a result that came after its attempt had timed out, which is acknowledged
// and ignored. An attempt that timed out after the acknowledgement has lost its result.
func (a *audit) checkResults() {
	for id, result := range a.results {
		task := a.tasks[id]
		kept := task.Status == "COMPLETED" && task.OutputData["by"] == result.worker
		late := task.Status == "TIMED_OUT" && time.UnixMilli(task.EndTime).Before(result.acknowledgedAt.Add(clockTolerance))
		if !kept && !late {
			a.t.Errorf("the result of task %s, acknowledged to %s at %d, is lost; stored: %+v",
				id, result.worker, result.acknowledgedAt.UnixMilli(), task)
		}
	}
}

// checkChildren finds a sub-workflow that was started twice: its parent names only one of the two.
func (a *audit) checkChildren() {
	named := map[string]bool{}
	for _, task := range a.tasks {
		named[task.SubWorkflowID] = true
	}
	for id, run := range a.runs {
		if isChild := run.ParentWorkflowID != ""; isChild != named[id] {
			a.t.Errorf("run %s has the parent %q; named by a parent's task: %t", id, run.ParentWorkflowID, named[id])
		}
	}
}
