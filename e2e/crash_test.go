package e2e

import (
	"flag"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/e2e/load"
	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

var (
	seed  = flag.Uint64("seed", 1, "seeds the moments at which the crash tests kill the server")
	kills = flag.Int("kills", 20, "how often each crash test kills the server")
)

func TestKillsLoseNothingOnSQLite(t *testing.T) {
	t.Parallel()
	killUnderLoad(t, harness.Start(t, harness.Options{}))
}

func TestKillsLoseNothingOnPostgres(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "ATTACCA_TEST_POSTGRES")
	killUnderLoad(t, harness.Start(t, harness.Options{DB: pgtest.URL(t)}))
}

// killUnderLoad counts its moments in results, so that a slow machine is killed as busy as a fast one.
func killUnderLoad(t *testing.T, node *harness.Node) {
	random := rand.New(rand.NewPCG(*seed, 0))
	work := load.Start(t, node.Client)
	for range *kills {
		work.AwaitResults(1 + random.IntN(150))
		time.Sleep(time.Duration(random.IntN(20_000)) * time.Microsecond)
		node.Restart()
	}
	work.Finish()
}
