package scale_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/attacca-engine/attacca/bench/steps"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/cli/bench"
)

// committerLoop is the committer's one goroutine. The commits that may overlap are in goroutines that it starts,
// whose functions are named after it.
const committerLoop = "/internal/engine.(*committer).run"

// BenchmarkSerial profiles a server under three-step runs, and gives the share of its CPU that more cores would not spread.
func BenchmarkSerial(b *testing.B) {
	b.Run("sdk", func(b *testing.B) {
		serialShare(b, func(s *server, spec bench.Spec) bench.Result {
			spec.InFlight, spec.Workers = atOnce, atOnce
			result, err := steps.OnAttacca(b.Context(), s.URL, spec)
			must(b, err)
			return result
		})
	})
	b.Run("protocol", func(b *testing.B) { serialShare(b, (*server).measure) })
}

func serialShare(b *testing.B, load func(*server, bench.Spec) bench.Result) {
	s := serveWith(b, harness.Options{Profiled: true})
	load(s, sequence(0, *window/5))
	for b.Loop() {
		var runs float64
		samples, err := profile.ParseData(s.Profile(b, func() {
			// Each caller has one more run under way as the time ends.
			runs = float64(load(s, sequence(0, *window)).Count + atOnce)
		}))
		must(b, err)
		all := microsUnder(samples, func(string) bool { return true })
		serial := microsUnder(samples, func(name string) bool { return strings.HasSuffix(name, committerLoop) })
		committer := microsUnder(samples, func(name string) bool { return strings.Contains(name, committerLoop) })
		if committer == 0 {
			b.Fatalf("no sample is in %s: measure for longer, or give its new name", committerLoop)
		}
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(all/runs, "server-CPU-µs/run")
		b.ReportMetric(serial/runs, "serial-CPU-µs/run")
		b.ReportMetric(100*serial/all, "%-serial")
		b.ReportMetric(100*committer/all, "%-committer")
	}
}

// microsUnder sums the samples that have a matching function on their stack.
func microsUnder(samples *profile.Profile, matches func(function string) bool) (micros float64) {
	for _, sample := range samples.Sample {
		if slices.ContainsFunc(sample.Location, func(frame *profile.Location) bool {
			return slices.ContainsFunc(frame.Line, func(line profile.Line) bool { return matches(line.Function.Name) })
		}) {
			micros += float64(sample.Value[0]*samples.Period) / 1000
		}
	}
	return micros
}
