package e2e

import (
	"encoding/json"
	"fmt"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/internal/store/storetest"
)

func onBothStores(t *testing.T, test func(*testing.T, *harness.Node)) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) { test(t, harness.Start(t, harness.Options{})) })
	t.Run("PostgreSQL", func(t *testing.T) { test(t, harness.Start(t, harness.Options{DB: pgtest.URL(t)})) })
}

type pageOf[T any] struct {
	TotalHits int
	Results   []T
}

func get[T any](t *testing.T, c *harness.Client, path string) (reply T) {
	t.Helper()
	if err := c.Call("GET", path, nil, &reply); err != nil {
		t.Fatal(err)
	}
	return reply
}

// sharing gives one input to the tasks of every kind of operator, which return it. Each also gets a masked pin.
const sharing = `{"name": "sharing", "maskedFields": ["pin"], "outputParameters": {"doc": "${workflow.input.doc}"}, "tasks": [
	{"name": "each", "taskReferenceName": "each", "type": "FOR_EACH", "inputParameters": {"items": [1, 2, 3]},
	 "loopOver": [{"name": "echo", "taskReferenceName": "batch", "inputParameters": {"doc": "${workflow.input.doc}", "pin": "${workflow.input.pin}"}}]},
	{"name": "loop", "taskReferenceName": "loop", "type": "DO_WHILE", "items": "${workflow.input.passes}",
	 "loopOver": [{"name": "echo", "taskReferenceName": "pass", "inputParameters": {"doc": "${workflow.input.doc}", "pin": "${workflow.input.pin}"}}]},
	{"name": "fork", "taskReferenceName": "fork", "type": "FORK_JOIN_DYNAMIC", "inputParameters": {"forkTaskName": "echo",
	 "forkTaskInputs": [{"doc": "${workflow.input.doc}", "pin": "${workflow.input.pin}"}, {"doc": "${workflow.input.doc}"}]}},
	{"name": "join", "taskReferenceName": "join", "type": "JOIN"},
	{"name": "dag", "taskReferenceName": "dag", "type": "DAG", "tasks": [
	 {"name": "echo", "taskReferenceName": "member", "inputParameters": {"doc": "${workflow.input.doc}", "pin": "${workflow.input.pin}"}}]}]}`

// The run is larger than what a read loads at once, so that most of its payloads are read as they are sent.
func TestEveryReadOfALargeRunShowsItWholeAndMasked(t *testing.T) {
	onBothStores(t, func(t *testing.T, node *harness.Node) {
		doc := storetest.Noise(1, 400_000) + `"needle\`
		node.Register(sharing)
		var id string
		node.Must("POST", "/workflow", map[string]any{
			"name": "sharing", "correlationId": "c", "input": map[string]any{"pin": "s3cret", "doc": doc, "passes": []int{1, 2}},
		}, &id)
		for range 8 {
			task := node.AwaitTask("echo")
			if task.InputData["doc"] != doc {
				t.Fatalf("%s got another document", task.ReferenceTaskName)
			}
			if err := node.Complete(task, task.InputData); err != nil {
				t.Fatal(err)
			}
		}
		node.AwaitEnd(id)

		whole := get[json.RawMessage](t, node.Client, "/workflow/"+id)
		quoted, _ := json.Marshal(doc)
		// The run has it twice. The 8 workers' tasks have it twice, and their operators once. A forked one has it in
		// its definition too, and the fork's input in its list and in its children's definitions.
		if count := strings.Count(string(whole), string(quoted)); count != 2+3*8+3*2 || strings.Contains(string(whole), "s3cret") {
			t.Errorf("the run shows the document %d times, or the pin", count)
		}
		var bulk struct{ BulkSuccessfulResults []json.RawMessage }
		node.Must("POST", "/workflow/bulk/search?includeTasks=true", []string{"nothing", id}, &bulk)
		correlated := get[[]json.RawMessage](t, node.Client, "/workflow/sharing/correlated/c?includeClosed=true&includeTasks=true")
		if want := []json.RawMessage{whole}; !reflect.DeepEqual(bulk.BulkSuccessfulResults, want) || !reflect.DeepEqual(correlated, want) {
			t.Error("a list shows another run")
		}
		var run struct{ Tasks []json.RawMessage }
		if err := json.Unmarshal(whole, &run); err != nil {
			t.Fatal(err)
		}
		found := get[pageOf[json.RawMessage]](t, node.Client, "/tasks/search-v2?sort=taskId").Results
		paged := get[pageOf[json.RawMessage]](t, node.Client, "/workflow/"+id+"/tasks?count=100").Results
		if !reflect.DeepEqual(paged, run.Tasks) || !reflect.DeepEqual(found, run.Tasks) {
			t.Error("a page or a search shows other tasks")
		}
		if state := get[harness.Workflow](t, node.Client, "/workflow/"+id+"/status?includeOutput=true"); state.Output["doc"] != doc {
			t.Error("the status shows another output")
		}

		type summary struct{ Input, Output, TaskType string }
		for _, path := range []string{"/workflow/search", "/tasks/search", "/workflow/search-by-tasks"} {
			for _, hit := range get[pageOf[summary]](t, node.Client, path).Results {
				text := hit.Input + hit.Output
				if len(hit.Input) > 10_000 || len(hit.Output) > 10_000 || !strings.Contains(text, doc[:9000]) ||
					!strings.Contains(text, "[cut at 10 KB]") || strings.Contains(text, "s3cret") {
					t.Errorf("%s shows a %s as %.60s and %.60s", path, hit.TaskType, hit.Input, hit.Output)
				}
			}
		}
		for text, want := range map[string][2]int{`"NEEDLE\`: {1, 9}, doc[5:15] + "*needle": {1, 9}, "s3cret": {}, "passes": {}, "status": {}, "failed": {}} {
			for i, path := range []string{"/workflow/search", "/tasks/search"} {
				if got := get[pageOf[summary]](t, node.Client, path+"?freeText="+url.QueryEscape(text)).TotalHits; got != want[i] {
					t.Errorf("%s finds %s %d times, not %d", path, text, got, want[i])
				}
			}
		}
	})
}

// Its inputs come to more than one step may hold, unless they share the document.
func TestEachBranchOfAWideForkGetsALargeInput(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	var branches []string
	for i := range 300 {
		branches = append(branches, fmt.Sprintf(`[{"name": "branch%d", "taskReferenceName": "b%[1]d",
				"inputParameters": {"n": %[1]d, "text": "${workflow.input.text}", "in": [{"list": "${workflow.input.list}"}]}}]`, i))
	}
	branches = append(branches, `[{"name": "size", "taskReferenceName": "size", "type": "INLINE",
			"inputParameters": {"evaluatorType": "javascript", "expression": "$.text.length", "text": "${workflow.input.text}"}}]`)
	node.Register(`{"name": "wide", "tasks": [{"name": "fork", "taskReferenceName": "fork", "type": "FORK_JOIN", "forkTasks": [` + strings.Join(branches, ",") + `]},
			{"name": "join", "taskReferenceName": "join", "type": "JOIN", "joinOn": ["b0"]}]}`)
	text := storetest.Noise(1, 500_000) + `"`
	id := node.MustStart("wide", map[string]any{"text": text, "list": []string{text}})
	for _, n := range []float64{0, 299} {
		want := map[string]any{"n": n, "text": text, "in": []any{map[string]any{"list": []any{text}}}}
		if !reflect.DeepEqual(node.AwaitTask(fmt.Sprint("branch", n)).InputData, want) {
			t.Errorf("branch %v got another input", n)
		}
	}
	harness.Eventually(t, func() error {
		page := get[pageOf[harness.Task]](t, node.Client, "/workflow/"+id+"/tasks?start=301&count=1")
		if size := page.Results[0].OutputData["result"]; size != float64(len(text)) {
			return fmt.Errorf("the script gave %v", size)
		}
		return nil
	})
	node.Must("DELETE", "/workflow/"+id, nil, nil)
	node.Must("POST", "/workflow/"+id+"/retry", nil, nil)
	if task := node.AwaitTask("branch298"); task.RetryCount != 1 || task.InputData["text"] != text {
		t.Errorf("attempt %d of a branch got another input", task.RetryCount)
	}
}

func TestAPollOfLargeTasksHandsOutEachOnce(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	node.Register(`{"name": "wide", "tasks": [{"name": "each", "taskReferenceName": "each", "type": "FOR_EACH", "inputParameters": {"items": [1, 2, 3, 4, 5, 6, 7, 8, 9]},
		"loopOver": [{"name": "read", "taskReferenceName": "read", "inputParameters": {"doc": "${workflow.input.doc}"}}]}]}`)
	id := node.MustStart("wide", map[string]any{"doc": megabyte})
	harness.Eventually(t, func() error {
		if hits := get[pageOf[harness.Task]](t, node.Client, "/workflow/"+id+"/tasks?count=0&status=SCHEDULED").TotalHits; hits < 9 {
			return fmt.Errorf("only %d tasks wait", hits)
		}
		return nil
	})
	tasks, err := node.Poll("read", "ann", 10, time.Second)
	if err != nil || len(tasks) != 9 {
		t.Fatalf("got %d tasks, and %v", len(tasks), err)
	}
	for _, task := range tasks {
		if err := node.Complete(task, task.InputData); err != nil {
			t.Fatal(err)
		}
	}
	progress := get[struct {
		Batches []struct{ Output map[string]string }
	}](t, node.Client, "/workflow/"+id+"/foreach/each?status=COMPLETED")
	if len(progress.Batches) != 9 || progress.Batches[8].Output["doc"] != megabyte {
		t.Errorf("%d batches are shown, or another output", len(progress.Batches))
	}
}

func TestPagesOfTasksAgreeWithTheRun(t *testing.T) {
	onBothStores(t, func(t *testing.T, node *harness.Node) {
		node.Register(`{"name": "paged", "tasks": [
			{"name": "each", "taskReferenceName": "each", "type": "FOR_EACH", "inputParameters": {"items": [1, 2, 3, 4]},
			 "loopOver": [{"name": "noop", "taskReferenceName": "noop", "type": "NOOP"}]},
			{"name": "hold", "taskReferenceName": "hold", "type": "WAIT"}, {"name": "later", "taskReferenceName": "later"}]}`)
		id := node.MustStart("paged", nil)
		check := func(stage string) {
			run := get[harness.Workflow](t, node.Client, "/workflow/"+id)
			for _, statuses := range []string{"", "COMPLETED", "IN_PROGRESS,SKIPPED", "CANCELED,COMPLETED"} {
				want := slices.DeleteFunc(slices.Clone(run.Tasks), func(task harness.Task) bool { return statuses != "" && !strings.Contains(statuses, task.Status) })
				got := []harness.Task{}
				for start := 0; start <= len(want); start += 2 {
					page := get[pageOf[harness.Task]](t, node.Client, fmt.Sprintf("/workflow/%s/tasks?start=%d&count=2&status=%s", id, start, statuses))
					if got = append(got, page.Results...); page.TotalHits != len(want) {
						t.Errorf("%s, %q counts %d, not %d", stage, statuses, page.TotalHits, len(want))
					}
				}
				if !reflect.DeepEqual(got, want) {
					t.Errorf("%s, %q lists\n%+v, not\n%+v", stage, statuses, got, want)
				}
			}
		}
		check("at first")
		node.Must("PUT", "/workflow/"+id+"/skiptask/later", "{}", nil)
		check("after a skip")
		node.Must("DELETE", "/workflow/"+id, nil, nil)
		check("after the end")
		node.Must("POST", "/workflow/"+id+"/restart", nil, nil)
		check("after a restart")
	})
}

func TestALargeReplyHidesTheCredentialsOfCallbacksToo(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	viewer := turnKeysOn(t, node, "viewer")
	node.Register(`{"name": "outer", "tasks": [{"name": "inner", "taskReferenceName": "inner", "type": "SUB_WORKFLOW",
		"inputParameters": {"doc": "${workflow.input.doc}"}, "subWorkflowParam": {"name": "inner", "workflowDefinition": {"name": "inner",
		"callbacks": [{"url": "https://example.com/ended", "headers": {"X-Key": "t0ken"}}], "tasks": [{"name": "pack", "taskReferenceName": "pack"}]}}}]}`)
	id := node.MustStart("outer", map[string]any{"doc": strings.Repeat(megabyte, 5)})
	node.AwaitTask("pack")
	for _, path := range []string{"/workflow/" + id, "/workflow/" + id + "/tasks", "/tasks/search-v2", "/tasks/search"} {
		shows := func(c *harness.Client) bool { return strings.Contains(get[string](t, c, path), "t0ken") }
		if shows(viewer) || !shows(node.Client) {
			t.Errorf("%s shows the header to a viewer, or hides it from an admin", path)
		}
	}
}
