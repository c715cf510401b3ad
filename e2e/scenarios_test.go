package e2e

import (
	"os"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/e2e/player"
	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

var scenarios = os.DirFS("scenarios")

func TestScenariosOnSQLite(t *testing.T) {
	t.Parallel()
	player.Run(t, harness.Start(t, harness.Options{}).API(), scenarios)
}

func TestScenariosOnPostgres(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "ATTACCA_TEST_POSTGRES")
	player.Run(t, harness.Start(t, harness.Options{DB: pgtest.URL(t)}).API(), scenarios)
}

// The scenarios about namespaces take a bare /api for the default one.
const aboutNamespaces = "platform/namespaces"

func TestScenariosInANamespaceOnSQLite(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	player.Run(t, harness.Start(t, harness.Options{}).ScenarioNamespace().API(), os.DirFS("scenarios/api"))
}

func TestScenariosInANamespaceThroughPgBouncer(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "ATTACCA_TEST_PGBOUNCER")
	node := harness.Start(t, harness.Options{DB: pgtest.PooledURL(t)})
	player.Run(t, node.ScenarioNamespace().API(), scenarios, aboutNamespaces)
	player.Run(t, node.API(), os.DirFS("scenarios/"+aboutNamespaces))
}

func TestScenariosOnThreeNodes(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "ATTACCA_TEST_POSTGRES")
	nodes := harness.StartCluster(t, 3, harness.Options{DB: pgtest.URL(t)})
	player.Run(t, harness.Proxy(t, nodes...).API(), scenarios)
}
