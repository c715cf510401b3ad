package faults

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/e2e/load"
)

func command(t *testing.T, args ...string) {
	t.Helper()
	if output, err := harness.Command(t, args...).CombinedOutput(); err != nil {
		t.Fatalf("attacca %q: %v\n%s", args, err, output)
	}
}

func search(client *harness.Client, query string) (ids []string) {
	var page struct{ Results []struct{ WorkflowID string } }
	client.Must(http.MethodGet, "/workflow/search?size=1000&query="+url.QueryEscape(query), nil, &page)
	for _, run := range page.Results {
		ids = append(ids, run.WorkflowID)
	}
	return ids
}

func storeFlags(store harness.Options) []string {
	if store.DB != "" {
		return []string{"--db", store.DB}
	}
	return []string{"--data", store.Data}
}

func TestABackupUnderLoadRestoresOnSQLite(t *testing.T) {
	t.Parallel()
	backUpAndRestore(t, harness.Options{Data: t.TempDir()}, harness.Options{Data: filepath.Join(t.TempDir(), "restored")})
}

func TestABackupUnderLoadRestoresOnPostgres(t *testing.T) {
	t.Parallel()
	backUpAndRestore(t, harness.Options{DB: emptyDatabase(t)}, harness.Options{DB: emptyDatabase(t)})
}

func backUpAndRestore(t *testing.T, from, to harness.Options) {
	original := harness.Start(t, from)
	held := holdRun(t, original.Client)
	work := load.Start(t, original.Client)
	work.AwaitResults(200)
	completed := map[string]string{}
	for _, id := range search(original.Client, "status = COMPLETED") {
		var run string
		original.Must(http.MethodGet, "/workflow/"+id, nil, &run)
		completed[id] = run
	}
	open := search(original.Client, "status = RUNNING")
	file := filepath.Join(t.TempDir(), "friday.backup")
	command(t, append([]string{"backup", file}, storeFlags(from)...)...)
	held.finish(original.Client, "after the backup")
	work.Finish()
	original.Kill()

	command(t, append([]string{"restore", file}, storeFlags(to)...)...)
	restored := harness.Start(t, to)
	for id, want := range completed {
		var got string
		if restored.Must(http.MethodGet, "/workflow/"+id, nil, &got); got != want {
			t.Fatalf("a completed run was\n%s\nand is now\n%s", want, got)
		}
	}
	for _, id := range open {
		restored.Must(http.MethodGet, "/workflow/"+id, nil, nil)
	}
	held.finish(restored.Client, "after the restore")
	// This audit covers every stored run, and so each that the backup caught halfway.
	work = load.Start(t, restored.Client)
	work.AwaitResults(50)
	work.Finish()
}

func TestMigrateStoreCarriesRunsInFlight(t *testing.T) {
	t.Parallel()
	db := emptyDatabase(t)
	node := harness.Start(t, harness.Options{Env: []string{"ATTACCA_SECRET_KEY=" + harness.SecretKey}})
	node.Must(http.MethodPut, "/secrets/bank", "made-up", nil)
	node.Register(`{"name": "pay", "tasks": [{"name": "pay", "taskReferenceName": "pay", "inputParameters": {"token": "${workflow.secrets.bank}"}}]}`)
	node.MustStart("pay", nil)
	held := holdRun(t, node.Client)
	work := load.Start(t, node.Client)
	work.AwaitResults(300)
	node.Kill()

	command(t, "migrate-store", "--data", node.Data, "--db", db)
	check(t, os.RemoveAll(node.Data))
	node.RestartOn(db)
	held.finish(node.Client, "done")
	payment := node.AwaitTask("pay")
	if check(t, node.Complete(payment, nil)); payment.InputData["token"] != "made-up" {
		t.Errorf("the worker got %v in place of the secret", payment.InputData)
	}
	work.AwaitResults(100)
	work.Finish()
}

func TestRetentionArchivesEveryRunThoughNodesDie(t *testing.T) {
	t.Parallel()
	archive := t.TempDir()
	nodes := harness.StartCluster(t, 3, harness.Options{
		DB: emptyDatabase(t), Args: []string{"--retain", "200ms", "--retain-workflow", "kept=0", "--archive", archive},
	})
	const definition = `{"name": %q, "outputParameters": {"n": "${workflow.input.n}"}, "tasks": [{"name": "a", "taskReferenceName": "a", "type": "NOOP"}]}`
	nodes[0].Register(fmt.Sprintf(definition, "kept"), fmt.Sprintf(definition, "brief"))
	kept := nodes[0].MustStart("kept", nil)
	missing := map[string]float64{}
	for round := range 3 * *rounds {
		for n := range 100 {
			missing[nodes[n%len(nodes)].MustStart("brief", map[string]any{"n": n})] = float64(n)
		}
		// The kill comes as soon as a sweep is seen at work.
		harness.Eventually(t, func() error {
			if left := len(search(nodes[0].Client, "workflowType = brief")); left >= 100 {
				return fmt.Errorf("%d runs are left", left)
			}
			return nil
		})
		nodes[round%len(nodes)].Restart()
	}
	harness.Eventually(t, func() error {
		if left := search(nodes[0].Client, ""); len(left) != 1 || left[0] != kept {
			return fmt.Errorf("the runs %q are left, want only %s", left, kept)
		}
		return nil
	})
	files, err := filepath.Glob(filepath.Join(archive, "runs-*.jsonl"))
	check(t, err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		check(t, err)
		for line := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) { // a kill may cut the last line short
			var run harness.Workflow
			if check(t, json.Unmarshal(line, &run)); run.Output["n"] == missing[run.WorkflowID] && len(run.Tasks) == 1 {
				delete(missing, run.WorkflowID)
			}
		}
	}
	if len(missing) > 0 {
		t.Errorf("these runs were deleted but not archived: %v", missing)
	}
}
