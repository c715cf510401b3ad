package workers

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

func TestWhatOnlyPythonHas(t *testing.T) {
	t.Parallel()
	r := newRig(t, languages["python"](t)[:1], harness.Options{})
	_, err := r.output(filepath.Join("python", "checks.py"))
	r.ok(err)
}

func TestThePythonExampleRunsFromAnotherFolder(t *testing.T) {
	t.Parallel()
	r := newRig(t, languages["python"](t)[:1], harness.Options{})
	source, err := os.ReadFile("../../examples/nightly-python/nightly.py")
	r.ok(err)
	if lines := strings.Count(string(source), "\n"); lines > 30 {
		t.Errorf("the example has %d lines, and should have at most 30", lines)
	}
	cmd := r.command("nightly.py", r.node.URL, "2027-01-31")
	cmd.Dir = t.TempDir()
	r.ok(os.WriteFile(filepath.Join(cmd.Dir, "nightly.py"), source, 0o600))
	printed, err := cmd.CombinedOutput()
	r.equal("the example's output", string(printed), "2027-01-31: 30000 sites used 1485000 kWh\n")
	r.ok(err)
	compare := harness.Command(t, "diff", "exported.yaml", "--server", r.node.URL)
	compare.Dir = "../../examples/nightly-python"
	if diff, err := compare.CombinedOutput(); err != nil {
		t.Errorf("exported.yaml is not what the example registers (%v):\n%s", err, diff)
	}
}
