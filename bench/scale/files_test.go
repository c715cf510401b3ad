package scale_test

import (
	"bytes"
	"flag"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"
)

var tableMegabytes = flag.Int("megabytes", 200, "the size of BenchmarkPipeline's table")

// BenchmarkPipeline runs examples/pipeline, which writes its table four times and reads it four times.
func BenchmarkPipeline(b *testing.B) {
	example := filepath.Join(b.TempDir(), "pipeline")
	if output, err := exec.Command("go", "build", "-buildvcs=false", "-o", example, "../../examples/pipeline").CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, output)
	}
	s := serve(b, "--outbound-allow", "127.0.0.1")
	idle := s.usage()
	for b.Loop() {
		output, err := exec.CommandContext(b.Context(), example, "-server", s.URL, "-megabytes", strconv.Itoa(*tableMegabytes)).CombinedOutput()
		if err != nil || !bytes.Contains(output, []byte("prepare_sensor COMPLETED")) {
			b.Fatalf("%v: %s", err, output)
		}
	}
	used := s.usage()
	b.ReportMetric(idle.megabytes, "idle-MB")
	b.ReportMetric(used.peakMegabytes, "peak-MB")
	b.ReportMetric((used.cpuSeconds-idle.cpuSeconds)/float64(b.N), "server-cpu-s/op")
}
