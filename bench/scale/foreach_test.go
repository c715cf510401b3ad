package scale_test

import (
	"flag"
	"fmt"
	"testing"

	"github.com/attacca-engine/attacca/internal/cli/bench"
)

var manyItems = flag.Int("items", 100_000, "how many items the larger FOR_EACH of BenchmarkForEach has")

// BenchmarkForEach runs batches of one item, each size on a new server.
func BenchmarkForEach(b *testing.B) {
	for _, items := range []int{1000, *manyItems} {
		b.Run(fmt.Sprint(items), func(b *testing.B) {
			s := serve(b)
			s.measure(bench.Spec{Workload: "foreach", Size: 200}) // opens connections and prepares statements
			var seconds, batches float64
			before := s.usage()
			for b.Loop() {
				result := s.measure(bench.Spec{Workload: "foreach", Size: items})
				seconds, batches = seconds+result.Seconds, batches+float64(result.Count)
			}
			after := s.usage()
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(1e6*seconds/batches, "µs/batch")
			b.ReportMetric(1e6*(after.cpuSeconds-before.cpuSeconds)/batches, "server-CPU-µs/batch")
			b.ReportMetric(after.peakMegabytes, "MB-peak")
		})
	}
}
