package formats

import (
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

// The files of a fixture. Its folder's name starts with the number of the last migration in it.
const (
	sqliteFile      = "sqlite.db.gz"
	sqliteFlights   = "sqlite.json.gz"
	postgresDump    = "postgres.sql.gz"
	postgresFlights = "postgres.json.gz"

	databaseName = "attacca.db"
)

func TestMain(m *testing.M) { harness.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func glob(t *testing.T, pattern string) []string {
	paths, err := filepath.Glob(pattern)
	check(t, err)
	return paths
}

func TestTodaysSchemaHasAFixture(t *testing.T) {
	migrations := glob(t, "../../internal/store/sqlite/migrations/*.sql")
	if name := fmt.Sprintf("%04d", len(migrations)); len(glob(t, "testdata/"+name+"*")) == 0 {
		t.Errorf("schema %s has no fixture; write one with: go test ./e2e/formats -run TestWrite -write %[1]s", name)
	}
}

func TestEveryFixtureOpensAndItsRunsFinish(t *testing.T) {
	t.Parallel()
	for _, folder := range glob(t, "testdata/*") {
		t.Run(filepath.Base(folder)+"/SQLite", func(t *testing.T) {
			t.Parallel()
			data := t.TempDir()
			check(t, os.WriteFile(filepath.Join(data, databaseName), unpack(t, folder, sqliteFile), 0o600))
			check(t, os.WriteFile(filepath.Join(data, "secret.key"), []byte(harness.SecretKey+"\n"), 0o600))
			finish(t, harness.Options{Data: data}, unpack(t, folder, sqliteFlights))
		})
		t.Run(filepath.Base(folder)+"/PostgreSQL", func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, "ATTACCA_TEST_POSTGRES")
			url := pgtest.URL(t)
			pgtest.Exec(t, url, string(unpack(t, folder, postgresDump)))
			finish(t, harness.Options{DB: url}, unpack(t, folder, postgresFlights))
		})
	}
}

func unpack(t *testing.T, folder, name string) []byte {
	file, err := os.Open(filepath.Join(folder, name))
	check(t, err)
	defer file.Close()
	unpacker, err := gzip.NewReader(file)
	check(t, err)
	content, err := io.ReadAll(unpacker)
	check(t, err)
	return content
}

func finish(t *testing.T, options harness.Options, manifest []byte) {
	var stored []*flight
	check(t, json.Unmarshal(manifest, &stored))
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.Copy(w, r.Body) // the run's output shows a failure
	}))
	t.Cleanup(echo.Close)
	options.Env = []string{"HTTP_PROXY=" + echo.URL, "http_proxy=" + echo.URL, "NO_PROXY=", "no_proxy="}
	// A fixture's kept delivery is decades old, and must outlast a slow test.
	options.Args = []string{"--script-timeout", harness.Patience.String(), "--event-retention", "36500d"}
	node := harness.Start(t, options)
	for _, f := range stored {
		player{flight: f, t: t, client: node.Client}.play(f.After)
	}
	harness.Eventually(t, func() error {
		work(t, node.Client)
		if open := search(node.Client, "status%20IN%20(RUNNING,PAUSED)"); len(open) > 0 {
			return fmt.Errorf("these runs have not ended: %v", open)
		}
		// The outbox may still hold the start of a run.
		for _, f := range stored {
			if others := f.others(node.Client); !slices.Equal(others, f.Others) {
				return fmt.Errorf("%s led to the runs %q, want %q", f.Name, others, f.Others)
			}
		}
		return nil
	})
	for _, f := range stored {
		for _, id := range f.IDs {
			if run := node.AwaitEnd(id); run.Status != f.Status || run.Output["is"] != f.Output {
				t.Errorf("%s is %s (%s) with the output %.200v, want %s with %v", f.Name, run.Status, run.ReasonForIncompletion, run.Output["is"], f.Status, f.Output)
			}
		}
	}
}

func work(t *testing.T, client *harness.Client) {
	for _, taskType := range workerTypes {
		tasks, err := client.Poll(taskType, "today", 100, 0)
		check(t, err)
		for _, task := range tasks {
			a, _ := task.InputData["a"].(float64)
			b, _ := task.InputData["b"].(float64)
			check(t, client.Complete(task, map[string]any{"sum": a + b, "echo": task.InputData["echo"]}))
		}
	}
}

type summary struct{ WorkflowID, WorkflowType, Status string }

func search(client *harness.Client, query string) []summary {
	var page struct{ Results []summary }
	client.Must(http.MethodGet, "/workflow/search?size=1000&query="+query, nil, &page)
	return page.Results
}

func (f *flight) others(client *harness.Client) (others []string) {
	for _, run := range search(client, "correlationId%3D"+f.workflow()) {
		if !slices.Contains(f.IDs, run.WorkflowID) {
			others = append(others, run.WorkflowType+" "+run.Status)
		}
	}
	slices.Sort(others)
	return others
}
