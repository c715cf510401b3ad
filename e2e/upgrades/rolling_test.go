package upgrades

import (
	"net/http"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/e2e/load"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

const painting = `{"name": "painting", "tasks": [{"name": "paint", "taskReferenceName": "paint", "type": "PAINT"}]}`

func TestNodesAreReplacedOneAtATimeUnderLoad(t *testing.T) {
	t.Parallel()
	next, db := release(t, "next"), pgtest.URL(t)
	nodes := harness.StartCluster(t, 3, harness.Options{DB: db})
	busy := load.Start(t, harness.Proxy(t, nodes...))
	replace := func(node *harness.Node, binary string) {
		busy.AwaitResults(100)
		if node.Terminate(); node.Wait() != 0 {
			t.Fatal("the node did not stop cleanly")
		}
		node.RestartAs(binary)
	}
	wantSaid(t, next, 0, "Nodes may serve meanwhile", "migrate", "--dry-run", "--db", db)

	replace(nodes[0], next)
	if err := nodes[0].Call(http.MethodPost, "/metadata/workflow", painting, nil); err == nil || !strings.Contains(err.Error(), "older nodes still serve") {
		t.Errorf("a new task type beside older nodes got the error %v", err)
	}
	nodes[0].Register(held)
	id := nodes[0].MustStart("held", nil)
	if err := nodes[1].Complete(nodes[1].AwaitTask("hold"), nil); err != nil || nodes[1].AwaitEnd(id).Status != "COMPLETED" {
		t.Errorf("an older node did not finish a newer one's run: %v", err)
	}
	replace(nodes[0], "") // the way back is still open
	replace(nodes[0], next)
	replace(nodes[1], next)
	busy.AwaitResults(100)
	busy.Finish()

	// The last one hangs, and comes back when the others have moved on.
	nodes[2].Stop()
	harness.Eventually(t, func() error { return nodes[0].Call(http.MethodPost, "/metadata/workflow", painting, nil) })
	nodes[2].Continue()
	if code := nodes[2].Wait(); code != 1 || !strings.Contains(nodes[2].Log(), "use a newer release") {
		t.Errorf("the node that was too old exited with %d", code)
	}
	wantSaid(t, "", 1, "use a newer release", serve(t, db)...)
}
