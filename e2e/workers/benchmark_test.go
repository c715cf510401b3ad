package workers

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

// BenchmarkLibraries times a job of 2,000 shards that do next to nothing, on one worker with 8 slots.
func BenchmarkLibraries(b *testing.B) {
	const shards = 2000
	for _, name := range slices.Sorted(maps.Keys(languages)) {
		b.Run(name, func(b *testing.B) {
			r := newRig(b, languages[name](b), harness.Options{})
			r.with("WORKER_CONCURRENCY=8").spawn("work")
			run := func() {
				result, err := newLetters(r.Client).Run(r.ctx, text{strings.Repeat("ab", shards)})
				r.ok(err)
				r.equal("the shards", strings.Count(result, "AB"), "2000")
			}
			run() // untimed, while the worker starts
			for b.Loop() {
				run()
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(shards*b.N)/b.Elapsed().Seconds(), "shards/s")
		})
	}
}
