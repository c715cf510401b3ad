package upgrades

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
)

func TestMain(m *testing.M) { harness.Main(m) }

func release(t *testing.T, name string) string {
	return filepath.Join(testenv.Need(t, "ATTACCA_TEST_RELEASES"), name)
}

// wantSaid runs a binary, or this checkout's for "", to its end.
func wantSaid(t *testing.T, binary string, code int, text string, args ...string) {
	t.Helper()
	cmd := harness.Command(t, args...)
	if binary != "" {
		cmd.Path = binary
	}
	process := harness.Spawn(t, cmd)
	if got := process.Wait(); got != code || !strings.Contains(process.Log(), text) {
		t.Fatalf("attacca %s exited with %d, want %d and the words %q", args[0], got, code, text)
	}
}

func serve(t *testing.T, db string) []string {
	return []string{"serve", "--db", db, "--secret-key", harness.SecretKey, "--listen", harness.FreeAddress(t)}
}
