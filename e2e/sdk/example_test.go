package sdk

import (
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
)

// The example of sdk/java runs from a folder outside the repository, on the installed jar.
func TestJavaNightlyExample(t *testing.T) {
	classPath := os.Getenv("ATTACCA_TEST_JOBS_JAVA")
	if classPath == "" {
		testenv.Missing(t, "set ATTACCA_TEST_JOBS_JAVA to what sdk/java/check prints")
	}
	node := harness.Start(t, harness.Options{})
	java := func(args ...string) *harness.Process {
		cmd := exec.Command("java", append([]string{"-XX:TieredStopAtLevel=1", "-cp", classPath}, args...)...)
		cmd.Dir, cmd.Env = t.TempDir(), slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "ATTACCA_") })
		return harness.Spawn(t, cmd)
	}
	java("Nightly", node.URL)
	harness.Eventually(t, func() error { return node.Call(http.MethodGet, "/scheduler/schedules/java_nightly", nil, nil) })
	night := java("OneNight", node.URL, "2027-01-31")
	if code, want := night.Wait(), "2027-01-31: 30000 sites used 1485000 kWh"; code != 0 || !strings.Contains(night.Log(), want) {
		t.Errorf("the exit code is %d, want 0 and %q", code, want)
	}
}
