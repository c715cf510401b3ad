//go:build unix

package faults

import (
	"net/http"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

func TestACrashOfPostgresLosesNothing(t *testing.T) {
	t.Parallel()
	db := newPrivatePostgres(t)
	c := startCluster(t, db.url)
	held := holdRun(t, c.nodes[0].Client)
	for range 3 * *rounds {
		c.awaitMoment()
		db.crash()
		db.start()
	}

	c.awaitMoment()
	db.crash()
	for _, node := range c.nodes {
		_, err := node.Workflow(held.task.WorkflowInstanceID)
		wantRetryLater(t, err)
	}
	// A node that was committing holds its writes back until it learns the outcome, or gives up on that.
	race(t, c.nodes, func(node *harness.Node) error {
		_, err := node.StartWorkflow("sequence", map[string]any{"n": 0})
		wantRetryLater(t, err)
		wantRetryLater(t, held.report(node.Client, "refused"))
		return nil
	})
	for _, node := range c.nodes {
		awaitHealth(t, node, http.StatusServiceUnavailable)
	}
	db.start()
	for _, node := range c.nodes {
		awaitHealth(t, node, http.StatusOK)
	}
	held.finish(c.nodes[1].Client, "accepted")
	c.awaitMoment()
	c.Finish()
}
