package scale_test

import (
	"context"
	"flag"
	"net"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/cli/bench"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
)

var sharedItems = flag.Int("node-items", 10_000, "how many items the FOR_EACH of BenchmarkNodes has")

// BenchmarkNodes sets three nodes against one on a single wide FOR_EACH, whose results all change the same run. They take turns.
func BenchmarkNodes(b *testing.B) {
	for b.Loop() {
		var one, three, oneCPU, threeCPU []float64
		for range 3 {
			rate, cpu := onNodes(b, 1)
			one, oneCPU = append(one, rate), append(oneCPU, cpu)
			rate, cpu = onNodes(b, 3)
			three, threeCPU = append(three, rate), append(threeCPU, cpu)
		}
		median := func(values []float64) float64 { return slices.Sorted(slices.Values(values))[1] }
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(median(one), "items/s-one")
		b.ReportMetric(median(three), "items/s-three")
		b.ReportMetric(100*median(three)/median(one), "%-kept")
		b.ReportMetric(1e6*median(oneCPU), "CPU-µs/item-one")
		b.ReportMetric(1e6*median(threeCPU), "CPU-µs/item-three")
	}
}

// onNodes returns the rate of new nodes on a new database, and their CPU seconds for an item.
func onNodes(b *testing.B, count int) (rate, cpu float64) {
	nodes := harness.StartCluster(b, count, harness.Options{DB: pgtest.URL(b)})
	client, err := connect.To(nodes[0].URL)
	must(b, err)
	// The client spreads its connections itself. A proxy would add the same cost to both sides, and so flatter the ratio.
	var dialed atomic.Int64
	client.Transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, strings.TrimPrefix(nodes[int(dialed.Add(1))%count].URL, "http://"))
	}
	used := func() (seconds float64) {
		for _, node := range nodes {
			seconds += (&server{Node: node, b: b}).usage().cpuSeconds
		}
		return seconds
	}
	measure(b, client, bench.Spec{Workload: "foreach", Size: 200}) // opens connections and prepares statements
	before := used()
	result := measure(b, client, bench.Spec{Workload: "foreach", Size: *sharedItems})
	cpu = (used() - before) / float64(result.Count)
	for _, node := range nodes {
		node.Kill()
	}
	return result.PerSecond, cpu
}
