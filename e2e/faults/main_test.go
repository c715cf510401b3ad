package faults

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/e2e/load"
	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

var (
	seed   = flag.Uint64("seed", 1, "seeds the moments and the victims of the faults")
	rounds = flag.Int("rounds", 1, "multiplies the number of faults in each test")
)

func TestMain(m *testing.M) { harness.Main(m) }

func emptyDatabase(t testing.TB) string {
	testenv.Need(t, "ATTACCA_TEST_POSTGRES")
	return pgtest.URL(t)
}

// cluster is three nodes behind a balancer, under load.
type cluster struct {
	*load.Load
	nodes  []*harness.Node
	random *rand.Rand
}

func startCluster(t *testing.T, db string) *cluster {
	nodes := harness.StartCluster(t, 3, harness.Options{DB: db})
	return &cluster{load.Start(t, harness.Proxy(t, nodes...)), nodes, rand.New(rand.NewPCG(*seed, 0))}
}

// awaitMoment counts in results, so that a slow machine meets its fault as busy as a fast one.
func (c *cluster) awaitMoment() {
	c.AwaitResults(20 + c.random.IntN(80))
	time.Sleep(time.Duration(c.random.IntN(20_000)) * time.Microsecond)
}

func (c *cluster) shuffled() []*harness.Node {
	order := c.random.Perm(len(c.nodes))
	return []*harness.Node{c.nodes[order[0]], c.nodes[order[1]], c.nodes[order[2]]}
}

func wantRetryLater(t *testing.T, err error) {
	t.Helper()
	refusal, refused := errors.AsType[*harness.StatusError](err)
	if !refused || refusal.Status != http.StatusServiceUnavailable || refusal.Header.Get("Retry-After") == "" {
		t.Errorf("want 503 with Retry-After, got the error %.500v", err)
	}
}

func awaitHealth(t *testing.T, node *harness.Node, want int) {
	t.Helper()
	harness.Eventually(t, func() error {
		err := node.Call(http.MethodGet, "/health", nil, nil)
		if refusal, refused := errors.AsType[*harness.StatusError](err); refused && refusal.Status == want || err == nil && want == http.StatusOK {
			return nil
		}
		return errors.Join(fmt.Errorf("the health of %s is not %d", node.URL, want), err)
	})
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// heldRun is a run whose only task a worker holds for as long as a test likes.
type heldRun struct {
	t    *testing.T
	task harness.Task
}

func holdRun(t *testing.T, client *harness.Client) heldRun {
	client.Register(`{"name": "held", "outputParameters": {"text": "${hold.output.text}"}, "tasks": [{"name": "hold", "taskReferenceName": "hold"}]}`)
	client.MustStart("held", nil)
	return heldRun{t, client.AwaitTask("hold")}
}

func (h heldRun) report(client *harness.Client, text string) error {
	return client.Complete(h.task, map[string]any{"text": text})
}

func (h heldRun) finish(client *harness.Client, text string) {
	h.t.Helper()
	harness.Eventually(h.t, func() error { return h.report(client, text) })
	if run := client.AwaitEnd(h.task.WorkflowInstanceID); run.Status != "COMPLETED" || run.Output["text"] != text || len(run.Tasks) != 1 {
		h.t.Errorf("the held run is %s after %d attempts, with the output %.100v", run.Status, len(run.Tasks), run.Output["text"])
	}
}
