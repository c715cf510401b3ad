package citus_test

import (
	"context"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/e2e/player"
	"github.com/attacca-engine/attacca/internal/cli/bench"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

func TestMain(m *testing.M) { harness.Main(m) }

func TestScenariosOnCitus(t *testing.T) {
	t.Parallel()
	const aboutNamespaces = "platform/namespaces" // these take a bare /api for the default one
	node := harness.Start(t, harness.Options{DB: pgtest.CitusURL(t)})
	player.Run(t, node.ScenarioNamespace().API(), os.DirFS("../scenarios"), aboutNamespaces)
	player.Run(t, node.API(), os.DirFS("../scenarios/"+aboutNamespaces))
}

// The load repeats no request, and checks each run's output.
func TestCitusMovesANamespaceUnderLoad(t *testing.T) {
	t.Parallel()
	db := pgtest.CitusURL(t)
	nodes := harness.StartCluster(t, 2, harness.Options{DB: db})
	nodes[0].CreateNamespace("team")
	moving, moved := context.WithCancel(t.Context())
	var loads sync.WaitGroup
	defer loads.Wait()
	defer moved()
	for _, node := range nodes {
		client, err := connect.To(node.In("team").URL)
		if err != nil {
			t.Fatal(err)
		}
		loads.Go(func() {
			defer client.Close()
			for moving.Err() == nil {
				result, err := bench.NewSession(client).Measure(t.Context(), bench.Spec{Workload: "sequence", InFlight: 4, Workers: 4, Duration: 2 * time.Second}, nil)
				if err != nil || result.Duplicates > 0 {
					t.Errorf("the load ended with %v, and %d steps were delivered again", err, result.Duplicates)
					return
				}
			}
		})
	}
	pgtest.MoveSchema(t, db)
	pgtest.MoveSchema(t, db)
}
