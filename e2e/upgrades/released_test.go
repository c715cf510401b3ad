package upgrades

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/e2e/load"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

const (
	// The order waits for an event's handler, then uses a secret, and reports its end to a callback.
	order = `{"name": "order", "callbacks": [{"url": "%[1]s/callback"}], "tasks": [
		{"name": "paid", "taskReferenceName": "paid", "type": "WAIT"},
		{"name": "bank", "taskReferenceName": "bank", "type": "HTTP", "inputParameters": {"http_request": {
			"uri": "%[1]s/bank", "method": "POST", "body": {"key": "${workflow.secrets.bank}", "sum": "${paid.output.sum}"}}}}]}`
	handler = `{"name": "payments", "event": "conductor:paid", "active": true, "actions": [
		{"action": "complete_task", "complete_task": {"workflowId": "${order}", "taskRefName": "paid", "output": {"sum": "${sum}"}}}]}`
	tick = `{"name": "tick", "tasks": [{"name": "tick", "taskReferenceName": "tick", "type": "HTTP",
		"inputParameters": {"http_request": {"uri": "%s/tick", "method": "POST", "body": {}}}}]}`
	schedule = `{"name": "ticks", "cronExpression": "* * * * * ?", "startWorkflowRequest": {"name": "tick"}}`
)

// receiver keeps the last body that each path was sent.
type receiver struct {
	*httptest.Server
	bodies sync.Map
}

func newReceiver(t *testing.T) *receiver {
	r := &receiver{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.bodies.Store(request.URL.Path, string(body))
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) await(t *testing.T, path, text string) {
	t.Helper()
	harness.Eventually(t, func() error {
		if body, sent := r.bodies.Load(path); !sent || !strings.Contains(body.(string), text) {
			return fmt.Errorf("%s got %v, which lacks %s", path, body, text)
		}
		return nil
	})
}

func TestWhatTheLastReleaseBeganFinishes(t *testing.T) {
	t.Parallel()
	old := release(t, "released")
	for name, place := range map[string]func(testing.TB) (harness.Options, []string){
		"SQLite": func(t testing.TB) (harness.Options, []string) {
			data := t.TempDir()
			return harness.Options{Data: data}, []string{"--data", data}
		},
		"PostgreSQL": func(t testing.TB) (harness.Options, []string) {
			db := pgtest.URL(t)
			return harness.Options{DB: db}, []string{"--db", db}
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options, flags := place(t)
			keys := harness.Command(t, append([]string{"keys", "create", "root", "--role", "admin"}, flags...)...)
			keys.Path, options.Binary = old, old
			secret, err := keys.Output()
			if err != nil {
				t.Fatal(err)
			}
			node, outside := harness.Start(t, options), newReceiver(t)
			node.Key = strings.TrimSpace(string(secret))
			node.Must(http.MethodPut, "/secrets/bank", "made-up", nil)
			node.Register(fmt.Sprintf(order, outside.URL), fmt.Sprintf(tick, outside.URL))
			node.Must(http.MethodPost, "/event", handler, nil)
			id := node.MustStart("order", nil)
			busy := load.Start(t, node.Client)
			busy.AwaitResults(200)
			node.Must(http.MethodPost, "/scheduler/schedules", schedule, nil)
			outside.await(t, "/tick", "")
			node.Kill()

			dryRun := append([]string{"migrate", "--dry-run"}, flags...)
			wantSaid(t, "", 0, "0004_upkeep, 0005_platform", dryRun...)
			node.RestartAs("")
			wantSaid(t, "", 0, "lacks none", dryRun...)
			err = harness.NewClient(t, node.URL).Call(http.MethodGet, "/workflow/"+id, nil, nil)
			if refusal, refused := errors.AsType[*harness.StatusError](err); !refused || refusal.Status != http.StatusUnauthorized {
				t.Errorf("a call without the key got the error %v", err)
			}
			node.Must(http.MethodPost, "/event/publish", `{"event": "conductor:paid", "payload": {"order": "`+id+`", "sum": 12}}`, nil)
			outside.await(t, "/bank", `{"key":"made-up","sum":12}`)
			outside.await(t, "/callback", `"COMPLETED"`)
			busy.AwaitResults(100)
			outside.bodies.Delete("/tick")
			outside.await(t, "/tick", "")
			node.Must(http.MethodDelete, "/scheduler/schedules/ticks", nil, nil)
			busy.Finish()
			node.Kill()
			wantSaid(t, old, 1, "use a newer release", append([]string{"serve", "--listen", harness.FreeAddress(t)}, flags...)...)
		})
	}
}

const held = `{"name": "held", "tasks": [{"name": "hold", "taskReferenceName": "hold"}]}`

func TestNoMigrationWhileTheLastReleaseServes(t *testing.T) {
	t.Parallel()
	old := release(t, "released")
	for name, create := range map[string]func(testing.TB) string{"directly": pgtest.URL, "through PgBouncer": pgtest.PooledURL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := create(t)
			node := harness.Start(t, harness.Options{DB: db, Binary: old})
			for _, args := range [][]string{serve(t, db), {"migrate", "--db", db}, {"migrate", "--dry-run", "--db", db}} {
				wantSaid(t, "", 1, "stop them all", args...)
			}
			node.Register(held)
			id := node.MustStart("held", nil)

			// A frozen node does not show, so it must be harmless when it thaws.
			node.Stop()
			harness.Eventually(t, func() error { return harness.Command(t, "migrate", "--db", db).Run() })
			node.Continue()
			if id, err := node.StartWorkflow("held", nil); err == nil {
				t.Errorf("the old node has started %s", id)
			}
			node.RestartAs("")
			if err := node.Complete(node.AwaitTask("hold"), nil); err != nil || node.AwaitEnd(id).Status != "COMPLETED" {
				t.Errorf("the run has not completed: %v", err)
			}
		})
	}
}

func TestAnotherClusterInTheDatabaseIsNoObstacle(t *testing.T) {
	t.Parallel()
	old, database := release(t, "released"), pgtest.URL(t)
	harness.Start(t, harness.Options{DB: pgtest.SchemaURL(t, database), Binary: old})
	node := harness.Start(t, harness.Options{DB: pgtest.SchemaURL(t, database), Binary: old})
	node.Register(held)
	node.RestartAs("")
	node.MustStart("held", nil)
}
