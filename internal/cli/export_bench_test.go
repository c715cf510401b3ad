package cli_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/attaccatest"
	"github.com/attacca-engine/attacca/internal/cli"
)

// BenchmarkTwoThousandDefinitions reports the seconds of each command.
func BenchmarkTwoThousandDefinitions(b *testing.B) {
	var text strings.Builder
	for i := range 800 {
		fmt.Fprintf(&text, "{name: t%d, retryCount: 1}\n---\nname: w%[1]d\ntasks:\n", i)
		for k := range 8 {
			fmt.Fprintf(&text, "  - {name: t%d, taskReferenceName: r%d, inputParameters: {a: '${workflow.input.a}'}}\n", (i+k)%800, k)
		}
		fmt.Fprintf(&text, "  - {name: s, taskReferenceName: s, type: INLINE, inputParameters: {expression: '1 + %d'}}\n---\n", i)
	}
	for i := range 200 {
		fmt.Fprintf(&text, "{name: h%d, event: 'kafka:e%[1]d', active: true, actions: [{action: start_workflow, start_workflow: {name: w%[1]d}}]}\n---\n", i)
		fmt.Fprintf(&text, "{name: s%d, cronExpression: '@yearly', startWorkflowRequest: {name: w%[1]d}}\n---\n", i)
	}
	file := filepath.Join(b.TempDir(), "all.yaml")
	if err := os.WriteFile(file, []byte(text.String()), 0o600); err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		server, folder := attaccatest.New(b), b.TempDir()
		timed := func(name string, code int, args ...string) {
			var notes strings.Builder
			began := time.Now()
			if got := cli.Main(b.Context(), append(args, "--server", server.URL), strings.NewReader(""), io.Discard, &notes); got != code {
				b.Fatalf("%s exits with %d\n%s", name, got, &notes)
			}
			b.ReportMetric(time.Since(began).Seconds(), "s/"+name)
		}
		timed("diff-new", 1, "diff", file)
		timed("apply-new", 0, "apply", file)
		timed("export", 0, "export", folder)
		timed("export-again", 0, "export", folder)
		timed("diff-unchanged", 0, "diff", folder)
		timed("apply-unchanged", 0, "apply", folder)
		timed("prune", 0, "apply", filepath.Join(folder, "tasks", "t0.yaml"), "--prune", "--force", "--namespace=default")
	}
}
