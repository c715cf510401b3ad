package scale_test

import (
	"flag"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/cli/bench"
)

var (
	parkedRuns = flag.Int("parked", 1_000_000, "how many runs BenchmarkParked leaves waiting")
	window     = flag.Duration("window", 10*time.Second, "how long BenchmarkParked measures each of its six rates, and BenchmarkSerial each profile")
)

// BenchmarkParked sets the rate of sequence beside many waiting runs against its rate on an empty store.
// Two servers take turns, so that a machine whose speed drifts favours neither.
func BenchmarkParked(b *testing.B) {
	for b.Loop() {
		empty, full := serve(b), serve(b)
		parking := full.measure(bench.Spec{Workload: "parked", Size: *parkedRuns})
		var without, with []float64
		for range 3 {
			without = append(without, empty.measure(sequence(*window/5, *window)).PerSecond)
			with = append(with, full.measure(sequence(*window/5, *window)).PerSecond)
		}
		slices.Sort(without)
		slices.Sort(with)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(parking.PerSecond, "parked/s")
		b.ReportMetric(without[1], "runs/s-empty")
		b.ReportMetric(with[1], "runs/s-parked")
		b.ReportMetric(100*with[1]/without[1], "%-kept")
		b.ReportMetric(full.usage().peakMegabytes, "MB-peak")

		empty.Kill()
		full.Kill()
		killed := time.Now()
		full.Restart()
		full.Must(http.MethodGet, "/health", nil, nil)
		b.ReportMetric(time.Since(killed).Seconds(), "s-to-ready")
		full.Kill()
	}
}
