package e2e

import (
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/model"
)

func TestEachFailureIsRaisedOnceThroughKillsOnSQLite(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	raiseThroughKills(t, harness.Start(t, harness.Options{}))
}

func TestEachFailureIsRaisedOnceThroughKillsOnTwoNodes(t *testing.T) {
	t.Parallel()
	raiseThroughKills(t, harness.StartCluster(t, 2, harness.Options{DB: pgtest.URL(t)})...)
}

// raiseThroughKills kills a node as soon as it has acknowledged some failures, first while the receiver is down.
func raiseThroughKills(t *testing.T, nodes ...*harness.Node) {
	in := newInbox(t)
	nodes[0].Register(`{"name": "doomed", "tasks": [
		{"name": "stop", "taskReferenceName": "stop", "type": "TERMINATE", "inputParameters": {"terminationStatus": "FAILED"}}]}`)
	nodes[0].Must("POST", "/metadata/alerts", `{"name": "failed", "type": "RUN_FAILED", "groupSeconds": 0, "url": "`+in.URL+`/alerts"}`, nil)
	var runs []string
	for round := range 4 {
		node := nodes[round%len(nodes)]
		in.down.Store(round == 0)
		for range 5 {
			runs = append(runs, node.MustStart("doomed", nil))
		}
		node.Restart()
	}
	for _, run := range runs {
		in.await(t, "/alerts", run)
	}
	var raised model.SearchResult[model.AlertDelivery]
	nodes[0].Must("GET", "/alerts", nil, &raised)
	if raised.TotalHits != int64(len(runs)) {
		t.Errorf("%d failures raised %d alerts", len(runs), raised.TotalHits)
	}
	for _, alert := range raised.Results {
		if id := in.await(t, "/alerts", alert.WorkflowID).header.Get("Webhook-Id"); id != alert.ID {
			t.Errorf("the alert %s arrived as %s", alert.ID, id)
		}
	}
}
