package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/model"
)

func TestAnIdleNamespaceTakesOverFromADeadNode(t *testing.T) {
	t.Parallel()
	for name, create := range map[string]func(testing.TB) string{"Direct": pgtest.URL, "PgBouncer": pgtest.PooledURL, "Citus": pgtest.CitusURL} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			nodes := harness.StartCluster(t, 2, harness.Options{DB: create(t)})
			nodes[0].CreateNamespace("idle")
			leaveWorkBehind(t, nodes[0].In("idle"), nodes[1].In("idle"), nodes[0].Kill)
		})
	}
}

func TestAnIdleNamespaceKeepsItsTimesOnSQLite(t *testing.T) {
	t.Parallel()
	node := harness.Start(t, harness.Options{})
	idle := node.CreateNamespace("idle")
	leaveWorkBehind(t, idle, idle, node.Restart)
}

// leaveWorkBehind has one node store a timer and a schedule just before it dies. The other gets no request that could wake it.
func leaveWorkBehind(t *testing.T, dying, heir *harness.Client, die func()) {
	var called sync.Map
	callee := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { called.Store(r.URL.Path, nil) }))
	defer callee.Close()
	heir.Register(`{"name": "call", "tasks": [{"name": "call", "taskReferenceName": "call", "type": "HTTP",
		"inputParameters": {"method": "GET", "uri": "`+callee.URL+`/${workflow.input.by}"}}]}`,
		`{"name": "later", "tasks": [
		{"name": "pause", "taskReferenceName": "pause", "type": "WAIT", "inputParameters": {"duration": "3s"}},
		{"name": "start", "taskReferenceName": "start", "type": "START_WORKFLOW",
			"inputParameters": {"startWorkflow": {"name": "call", "input": {"by": "timer"}}}}]}`)
	time.Sleep(2 * time.Second) // it comes to rest
	dying.MustStart("later", nil)
	dying.Must("POST", "/scheduler/schedules", model.Schedule{
		Name: "soon", CronExpression: "* * * * * *", ScheduleStartTime: time.Now().Add(2 * time.Second).UnixMilli(),
		StartWorkflowRequest: &model.StartWorkflowRequest{Name: "call", Input: model.Object(`{"by": "schedule"}`)},
	}, nil)
	die()
	harness.Eventually(t, func() error {
		for _, by := range []string{"timer", "schedule"} {
			if _, fired := called.Load("/" + by); !fired {
				return fmt.Errorf("the %s has not fired", by)
			}
		}
		return nil
	})
}
