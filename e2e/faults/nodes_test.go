package faults

import (
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

func TestKilledNodesLoseNothing(t *testing.T) {
	t.Parallel()
	c := startCluster(t, emptyDatabase(t))
	for round := range 9 * *rounds {
		c.awaitMoment()
		victims := c.shuffled()[:1+round%len(c.nodes)]
		for _, node := range victims {
			node.Kill()
		}
		if len(victims) < len(c.nodes) {
			c.awaitMoment()
		}
		for _, node := range victims {
			node.Restart()
		}
	}
	// What this node had under way is left to the others for good.
	c.awaitMoment()
	c.shuffled()[0].Kill()
	c.Finish()
}

const probe = `{"name": "probe", "tasks": [{"name": "nap", "taskReferenceName": "nap", "type": "WAIT", "inputParameters": {"duration": "1s"}}]}`

// A thawed node goes on with what it had read, claimed and leased, which the others have long since taken over.
func TestFrozenNodesLoseNothing(t *testing.T) {
	t.Parallel()
	c := startCluster(t, emptyDatabase(t))
	c.nodes[0].Register(probe)
	for range *rounds {
		// The last two outlast a transaction's idle time, and then every lease.
		for _, length := range []time.Duration{100 * time.Millisecond, 500 * time.Millisecond, 5 * time.Second, 11 * time.Second} {
			c.awaitMoment()
			nodes := c.shuffled()
			nodes[0].Stop()
			thaw := time.After(length)
			if length > time.Second {
				wantWorking(t, nodes[1])
			}
			<-thaw
			nodes[0].Continue()
		}
	}
	c.awaitMoment()
	c.Finish()
}

func wantWorking(t *testing.T, node *harness.Node) {
	t.Helper()
	var id string
	harness.Eventually(t, func() (err error) {
		id, err = node.StartWorkflow("probe", nil)
		return err
	})
	if run := node.AwaitEnd(id); run.Status != "COMPLETED" {
		t.Errorf("got %+v", run)
	}
}

func TestNodesStartTogetherOnAnEmptyDatabase(t *testing.T) {
	t.Parallel()
	for name, create := range map[string]func(testing.TB) string{"directly": emptyDatabase, "through PgBouncer": pgtest.PooledURL} {
		t.Run(name, func(t *testing.T) {
			nodes := harness.StartCluster(t, 6, harness.Options{DB: create(t)})
			for i, node := range nodes {
				holdRun(t, node.Client).finish(nodes[(i+1)%len(nodes)].Client, "done")
			}
		})
	}
}
