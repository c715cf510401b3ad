package scale_test

import (
	"flag"
	"testing"
	"time"

	"github.com/prometheus/procfs"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/cli/bench"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

const (
	atOnce   = 64
	megabyte = 1 << 20
)

var onPostgres = flag.Bool("postgres", false, "use a new database of ATTACCA_TEST_POSTGRES in place of SQLite")

func TestMain(m *testing.M) { harness.Main(m) }

// server is a node on a new store.
type server struct {
	*harness.Node
	b *testing.B
	// db is empty for SQLite.
	db string
}

func serve(b *testing.B, flags ...string) *server { return serveWith(b, harness.Options{Args: flags}) }

func serveWith(b *testing.B, options harness.Options) *server {
	if *onPostgres {
		options.DB = pgtest.URL(b)
	}
	return &server{harness.Start(b, options), b, options.DB}
}

func must(b *testing.B, err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

// measure leaves the workload's runs and definitions in the store.
func (s *server) measure(spec bench.Spec) bench.Result {
	s.b.Helper()
	client, err := connect.To(s.URL)
	must(s.b, err)
	return measure(s.b, client, spec)
}

func measure(b *testing.B, client *connect.Server, spec bench.Spec) bench.Result {
	b.Helper()
	defer client.Close()
	spec.InFlight, spec.Workers = atOnce, atOnce
	result, err := bench.NewSession(client).Measure(b.Context(), spec, nil)
	if must(b, err); result.Duplicates > 0 {
		b.Fatalf("%d steps were delivered again", result.Duplicates)
	}
	return result
}

func sequence(warmup, duration time.Duration) bench.Spec {
	return bench.Spec{Workload: "sequence", Warmup: warmup, Duration: duration}
}

// usage is of the process since it started. The megabytes are resident ones.
type usage struct{ megabytes, peakMegabytes, cpuSeconds float64 }

func (s *server) usage() usage {
	process, err := procfs.NewProc(s.PID())
	must(s.b, err)
	status, err := process.NewStatus()
	must(s.b, err)
	stat, err := process.Stat()
	must(s.b, err)
	return usage{float64(status.VmRSS) / megabyte, float64(status.VmHWM) / megabyte, stat.CPUTime()}
}
