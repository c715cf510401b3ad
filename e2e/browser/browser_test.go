package browser

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/access/provider/providertest"
	"github.com/attacca-engine/attacca/internal/base/testenv"
)

const consoleDir = "../../console"

func TestMain(m *testing.M) { harness.Main(m) }

func TestConsole(t *testing.T) {
	if _, err := os.Stat(filepath.Join(consoleDir, "node_modules", "playwright-core")); err != nil {
		testenv.Missing(t, "the console's packages are not installed: run npm ci in console/")
	}
	if _, err := exec.LookPath("chromium"); err != nil && os.Getenv("ATTACCA_TEST_CHROMIUM") == "" {
		testenv.Missing(t, "chromium is not on PATH, and ATTACCA_TEST_CHROMIUM is not set")
	}
	files, err := filepath.Glob(filepath.Join(consoleDir, "tests", "*.test.ts"))
	if err != nil || len(files) == 0 {
		t.Fatalf("found no tests: %v", err)
	}
	remote := providertest.Start(t)
	provider := []string{
		"ATTACCA_TEST_ISSUER=" + remote.Issuer,
		"ATTACCA_TEST_ISSUER_FLAGS=" + strings.Join(remote.Flags("root=admin", "shop=admin@shop", "dispatch=viewer@dispatch"), " "),
	}
	for _, file := range files {
		t.Run(filepath.Base(file), func(t *testing.T) {
			node := exec.CommandContext(t.Context(), "node", "--import=tsx", "--test-reporter=spec", filepath.Join("tests", filepath.Base(file)))
			node.Dir, node.Env = consoleDir, slices.Concat(os.Environ(), provider, []string{"ATTACCA_TEST_BINARY=" + harness.Binary(t)})
			output, err := node.CombinedOutput()
			t.Logf("%s", output)
			if err != nil {
				t.Error(err)
			}
		})
	}
}
