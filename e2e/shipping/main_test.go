package shipping

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func need(t *testing.T, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		testenv.Missing(t, "install "+program)
	}
}

func output(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	var notes strings.Builder
	cmd.Stderr = &notes
	printed, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, printed, &notes)
	}
	return strings.TrimSpace(string(printed))
}
