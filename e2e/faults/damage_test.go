package faults

import (
	"database/sql"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "modernc.org/sqlite"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

func onBothStores(t *testing.T, test func(*testing.T, harness.Options)) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) { t.Parallel(); test(t, harness.Options{Data: t.TempDir()}) })
	t.Run("Postgres", func(t *testing.T) { t.Parallel(); test(t, harness.Options{DB: emptyDatabase(t)}) })
}

// alter runs SQL on the store of a stopped node. BYTES stands for the type of a column of bytes.
func alter(t *testing.T, store harness.Options, statement string) {
	if store.DB != "" {
		pgtest.Exec(t, store.DB, strings.ReplaceAll(statement, "BYTES", "bytea"))
		return
	}
	db, err := sql.Open("sqlite", filepath.Join(store.Data, "attacca.db"))
	check(t, err)
	defer db.Close()
	_, err = db.Exec(strings.ReplaceAll(statement, "BYTES", "BLOB"))
	check(t, err)
}

func TestAnUnreadableRowStopsOnlyItsOwnRun(t *testing.T) {
	const garbage = `CAST('{"cut' AS BYTES)`
	damages := []struct {
		name, sql     string
		parked, shown bool
	}{
		{"the task's detail", `UPDATE tasks SET detail = ` + garbage + ` WHERE run = $RUN`, true, true},
		{"the task's input", `UPDATE tasks SET input = ` + garbage + ` WHERE run = $RUN`, true, true},
		{"a lost payload", `UPDATE tasks SET input = CAST('#99' AS BYTES) WHERE run = $RUN`, true, false},
		{"a large payload", `UPDATE blobs SET data = ` + garbage + ` WHERE run = $RUN`, true, false},
		{"a lost plan", `DELETE FROM own_plans WHERE run = $RUN`, true, false},
		{"the plan", `UPDATE own_plans SET source = ` + garbage + ` WHERE run = $RUN`, true, false},
		{"the run's detail", `UPDATE runs SET detail = ` + garbage + ` WHERE key = $RUN`, false, true},
		{"the run's input", `UPDATE runs SET input = ` + garbage + ` WHERE key = $RUN`, false, true},
	}
	onBothStores(t, func(t *testing.T, store harness.Options) {
		node := harness.Start(t, store)
		start := func(name string) (id string) {
			node.Must(http.MethodPost, "/workflow", fmt.Sprintf(`{"name": %q, "workflowDef": {"name": %[1]q, "tasks": [
				{"name": "work", "taskReferenceName": "work", "inputParameters": {"text": %q}}]}}`, name, strings.Repeat("x", 3000)), &id)
			return id
		}
		// Each damage is done twice: one run is terminated and archived, and the other removed while it is open.
		var ids []string
		for i := range 2 * len(damages) {
			ids = append(ids, start(fmt.Sprint("damaged", i)))
		}
		sound := start("sound")
		node.Kill()
		for i, id := range ids {
			alter(t, store, strings.ReplaceAll(damages[i/2].sql, "$RUN", "(SELECT key FROM runs WHERE id = '"+id+"')"))
		}
		node.Restart()

		output, err := harness.Command(t, append([]string{"backup", filepath.Join(t.TempDir(), "backup")}, storeFlags(store)...)...).CombinedOutput()
		if err == nil || !strings.Contains(string(output), ids[0]) {
			t.Errorf("a backup gave %v: %s", err, output)
		}
		for done := false; !done; {
			tasks, err := node.Poll("work", "worker", 1, 0)
			if check(t, err); len(tasks) != 1 {
				t.Fatalf("a poll got %d tasks while a sound one waits", len(tasks))
			}
			err = node.Complete(tasks[0], nil)
			if done = tasks[0].WorkflowInstanceID == sound; done != (err == nil) {
				t.Fatalf("the result for %s gave %v", tasks[0].WorkflowInstanceID, err)
			}
		}
		if listed := search(node.Client, ""); len(listed) != len(ids)+1 {
			t.Errorf("search lists %d runs", len(listed))
		}
		type row struct{ WorkflowID string }
		var parked []row
		node.Must(http.MethodGet, "/admin/parked", nil, &parked)
		for i, id := range ids {
			damage := damages[i/2]
			must := func(method, path string, reply any) {
				if err := node.Call(method, "/workflow/"+id+path, nil, reply); err != nil {
					t.Errorf("%s: %v", damage.name, err)
				}
			}
			if slices.Contains(parked, row{id}) != damage.parked {
				t.Errorf("%s: whether it is parked is not %v", damage.name, damage.parked)
			}
			if shown := ""; damage.shown {
				if must(http.MethodGet, "", &shown); !strings.Contains(shown, "damaged in the store") {
					t.Errorf("%s: the run reads %.500s", damage.name, shown)
				}
			}
			if i%2 == 0 {
				must(http.MethodDelete, "", nil)
				must(http.MethodDelete, "/remove", nil)
			}
			must(http.MethodDelete, "/remove?archiveWorkflow=false", nil)
		}
		harness.Eventually(t, func() error {
			if node.Must(http.MethodGet, "/admin/parked", nil, &parked); len(parked) > 0 {
				return fmt.Errorf("%v are still parked", parked)
			}
			return nil
		})
		command(t, append([]string{"backup", filepath.Join(t.TempDir(), "backup")}, storeFlags(store)...)...)
	})
}

func TestAParkedTaskFreesItsPlaceAndADamagedEndIsNoSuccess(t *testing.T) {
	onBothStores(t, func(t *testing.T, store harness.Options) {
		node := harness.Start(t, store)
		node.Must(http.MethodPost, "/metadata/taskdefs", `[{"name": "work", "concurrentExecLimit": 1}]`, nil)
		start := func(kind string) (id string) {
			node.Must(http.MethodPost, "/workflow", fmt.Sprintf(
				`{"name": "w", "workflowDef": {"name": "w", "tasks": [{"name": "work", "taskReferenceName": "work", "type": %q}]}}`, kind), &id)
			return id
		}
		ended, damaged, sound := start("NOOP"), start("SIMPLE"), start("SIMPLE")
		node.Kill()
		alter(t, store, `UPDATE runs SET output = CAST('{"cut' AS BYTES) WHERE id = '`+ended+`'`)
		alter(t, store, `UPDATE tasks SET input = CAST('{"cut' AS BYTES) WHERE run = (SELECT key FROM runs WHERE id = '`+damaged+`')`)
		node.Restart()

		var reply string
		node.Must(http.MethodPost, "/tasks/exchange", `{"workerId": "w", "slots": 4, "taskTypes": ["work", "other"], "waitMillis": 5000}`, &reply)
		if !strings.Contains(reply, sound) {
			t.Errorf("the exchange gave %.500s", reply)
		}
		var ends []struct{ Error struct{ Message string } }
		node.Must(http.MethodPost, "/workflow/bulk/await", `{"workflowIds": ["`+ended+`"]}`, &ends)
		if len(ends) != 1 || !strings.Contains(ends[0].Error.Message, "damaged in the store") {
			t.Errorf("the await gave %+v", ends)
		}
	})
}

func TestAnUnreadableEntryHidesOnlyItselfAndCanBeDeleted(t *testing.T) {
	kinds := map[string]string{
		"/scheduler/schedules": `"cronExpression": "0 0 0 1 1 *", "startWorkflowRequest": {"name": "w"}`,
		"/metadata/alerts":     `"type": "RUN_FAILED", "sink": "conductor:alerts"`,
		"/rollouts":            `"workflowName": "w", "includeFuture": true, "skill": {"id": "s", "version": 1, "tasks": [{"name": "n", "taskReferenceName": "n", "type": "NOOP"}]}`,
	}
	onBothStores(t, func(t *testing.T, store harness.Options) {
		node := harness.Start(t, store)
		node.Register(`{"name": "w", "callbacks": [{"sink": "conductor:ended"}], "tasks": [{"name": "work", "taskReferenceName": "work"}]}`)
		node.Must(http.MethodPost, "/event", `{"name": "h", "event": "conductor:ended", "active": true,
			"actions": [{"action": "start_workflow", "start_workflow": {"name": "unknown"}}]}`, nil)
		create := func(name string) {
			for path, fields := range kinds {
				node.Must(http.MethodPost, path, `{"name": "`+name+`", `+fields+`}`, nil)
			}
		}
		shows := func(path, text string) {
			harness.Eventually(t, func() error {
				var shown string
				if err := node.Call(http.MethodGet, path, nil, &shown); err != nil || !strings.Contains(shown, text) {
					return fmt.Errorf("%s lacks %q: %w %s", path, text, err, shown)
				}
				return nil
			})
		}
		create("damaged")
		id := node.MustStart("w", nil)
		node.Must(http.MethodDelete, "/workflow/"+id, nil, nil)
		node.Must(http.MethodPost, "/scheduler/schedules/damaged/trigger", nil, nil)
		shows("/event/log", "FAILED")
		node.Kill()
		alter(t, store, `UPDATE entries SET body = CAST('{"cut' AS BYTES)`)
		node.Restart()

		create("sound")
		for path := range kinds {
			shows(path, `"sound"`)
			if err := node.Call(http.MethodGet, path+"/damaged", nil, nil); err == nil || !strings.Contains(err.Error(), "damaged in the store") {
				t.Errorf("reading %s: %v", path, err)
			}
		}
		for _, path := range []string{"/event/log", "/attention", "/workflow/" + id + "/callbacks"} {
			shows(path, "damaged in the store")
		}
		for _, path := range []string{"/scheduler/search/executions", "/scheduler/search/executions?query=workflowName=w", "/alerts", "/audit"} {
			shows(path, `"results":[`)
		}
		for path := range kinds {
			node.Must(http.MethodDelete, path+"/damaged", nil, nil)
		}
		create("damaged")
	})
}

func TestParkedWorkAndAQueueThatIsBehindNeedAttention(t *testing.T) {
	onBothStores(t, func(t *testing.T, store harness.Options) {
		node := harness.Start(t, store)
		node.Register(`{"name": "w", "tasks": [{"name": "work", "taskReferenceName": "work"}]}`)
		damaged := node.MustStart("w", nil)
		for range 3 {
			node.MustStart("w", nil)
		}
		node.Kill()
		alter(t, store, `UPDATE work SET since = since - 600000, due = due - 600000`)
		alter(t, store, `UPDATE tasks SET detail = CAST('{"cut' AS BYTES) WHERE run = (SELECT key FROM runs WHERE id = '`+damaged+`')`)
		node.Restart()
		node.AwaitTask("work")
		harness.Eventually(t, func() error {
			type concern struct{ Kind, Name string }
			var list struct{ Concerns []concern }
			node.Must(http.MethodGet, "/attention", nil, &list)
			if !slices.Equal(list.Concerns, []concern{{"PARKED", damaged}, {"QUEUE_BEHIND", "work"}}) {
				return fmt.Errorf("the concerns are %v", list.Concerns)
			}
			return nil
		})
	})
}
