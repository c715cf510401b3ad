package retention

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/base/backoff"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/internal/store/postgres"
	"github.com/attacca-engine/attacca/internal/store/sqlite"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

const day = 24 * time.Hour

// Task lists.
const (
	completes = `{"name": "noop", "taskReferenceName": "noop", "type": "NOOP"}`
	waits     = `{"name": "hold", "taskReferenceName": "hold", "type": "WAIT"}`
	fails     = `{"name": "stop", "taskReferenceName": "stop", "type": "TERMINATE", "inputParameters": {"terminationStatus": "FAILED"}}`
)

func calls(name, tasks string) string {
	return fmt.Sprintf(`{"name": "call", "taskReferenceName": "call", "type": "SUB_WORKFLOW",
		"subWorkflowParam": {"name": %q, "workflowDefinition": {"name": %[1]q, "tasks": [%s]}}}`, name, tasks)
}

// node is a real engine on a real store.
type node struct {
	*engine.Engine
	*view.Reader
	Store store.Store
	t     *testing.T
	log   bytes.Buffer
}

func onBothStores(t *testing.T, test func(t *testing.T, n *node)) {
	t.Run("SQLite", func(t *testing.T) {
		opened, err := sqlite.Open(t.Context(), t.TempDir(), sqlite.Options{})
		check(t, err)
		test(t, launch(t, opened))
	})
	t.Run("PostgreSQL", func(t *testing.T) { test(t, onPostgres(t, pgtest.URL(t))) })
}

func onPostgres(t *testing.T, url string) *node {
	opened, err := postgres.Open(t.Context(), url, postgres.Options{})
	check(t, err)
	return launch(t, opened)
}

func launch(t *testing.T, opened store.Store) *node {
	definitions := catalog.New(opened, catalog.Options{
		Now: opened.Now, Shared: opened.Shared(), Validation: func(context.Context) validate.Options { return validate.Options{} },
	})
	n := &node{Engine: engine.New(engine.Options{Store: opened, Catalog: definitions}), Store: opened, t: t}
	n.Reader = view.New(opened, n.Engine)
	n.Launch()
	t.Cleanup(func() {
		n.Stop(0)
		check(t, opened.Close())
	})
	return n
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (n *node) start(name, tasks string) string { return n.startWith(name, tasks, "{}") }

func (n *node) startWith(name, tasks, input string) string {
	n.t.Helper()
	request := new(model.StartWorkflowRequest)
	check(n.t, wire.Decode(fmt.Appendf(nil, `{"name": %q, "input": %s, "workflowDef": {"name": %[1]q, "tasks": [%[3]s]}}`, name, input, tasks), request))
	id, err := n.Start(n.t.Context(), request)
	check(n.t, err)
	return id
}

// stored lists every run as "name STATUS", sorted.
func (n *node) stored() (runs []string) {
	n.t.Helper()
	page, err := n.Store.SearchRuns(n.t.Context(), store.Search[state.Run]{Size: 1000})
	check(n.t, err)
	for _, run := range page.Hits {
		runs = append(runs, run.Name+" "+string(run.Status))
	}
	slices.Sort(runs)
	return runs
}

func (n *node) wantStored(want ...string) {
	n.t.Helper()
	if got := n.stored(); !slices.Equal(got, want) {
		n.t.Fatalf("the store holds %q, want %q", got, want)
	}
}

func (n *node) awaitStored(want ...string) {
	n.t.Helper()
	for deadline := time.Now().Add(time.Minute); !slices.Equal(n.stored(), want) && time.Now().Before(deadline); {
		time.Sleep(10 * time.Millisecond)
	}
	n.wantStored(want...)
}

// later is a clock that is ahead.
type later struct {
	engine.Runtime
	by time.Duration
}

func (l later) Now() int64 { return time.Now().Add(l.by).UnixMilli() }

func (later) Wait(ctx context.Context, _ <-chan struct{}, timeout time.Duration) bool {
	backoff.Sleep(ctx, timeout)
	return false
}

// sweeper returns one that sees the node's runs after some time has passed.
func (n *node) sweeper(policy Policy, passed time.Duration) *Sweeper {
	n.t.Helper()
	check(n.t, policy.Prepare())
	return New(feature.NewHost(n.Engine, engine.Options{Store: n.Store, Runtime: later{by: passed}, Logger: slog.New(slog.NewTextHandler(&n.log, nil))}), policy)
}

func wantRemoved(t *testing.T, s *Sweeper, want int) {
	t.Helper()
	if removed, err := s.Sweep(t.Context()); removed != want || err != nil {
		t.Fatalf("the sweep removed %d runs with the error %v, want %d", removed, err, want)
	}
}

// archived returns the last line of each run in an archive, by id.
func archived(t *testing.T, folder string) map[string]string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(folder, "*"))
	check(t, err)
	lines := map[string]string{}
	for _, file := range files {
		data, err := os.ReadFile(file)
		check(t, err)
		for line := range bytes.Lines(data) {
			var run struct{ WorkflowID string }
			check(t, json.Unmarshal(line, &run))
			lines[run.WorkflowID] = string(line)
		}
	}
	return lines
}
