// Package testenv is the one way to skip a test, so that go test says what it left out even without -v.
package testenv

import (
	"flag"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
)

// variables says what each variable that names a real part must hold.
var variables = map[string]string{
	"ATTACCA_TEST_SEAWEEDFS":   "the path of SeaweedFS's program weed",
	"ATTACCA_TEST_POSTGRES":    "the URL of a PostgreSQL user who may create databases",
	"ATTACCA_TEST_PGBOUNCER":   "the URL of a PgBouncer in transaction mode",
	"ATTACCA_TEST_PGVECTOR":    "the URL of a superuser of a PostgreSQL that has pgvector",
	"ATTACCA_TEST_JOBS_JAVA":   "the last line that `.ci/libraries java FOLDER` prints",
	"ATTACCA_TEST_JOBS_PYTHON": "the last line that `.ci/libraries python FOLDER` prints",
	"ATTACCA_TEST_RELEASES":    "the folder that `.ci/releases FOLDER` fills",
	"ATTACCA_TEST_CONDUCTOR":   "the boot jar of Conductor 3.32, or the URL of a Conductor on PostgreSQL that tests may write to",
	"ATTACCA_TEST_PG_BIN":      "the folder of PostgreSQL's programs",
}

// terminal is where skips are announced: without -v, go test discards a passing package's output.
var terminal = "/dev/tty"

var announced sync.Map // by reason

// Need returns the value of a variable that names a real part, or calls [Missing].
func Need(t testing.TB, variable string) string {
	t.Helper()
	value := os.Getenv(variable)
	if value == "" {
		Missing(t, "set "+variable+" to "+variables[variable])
	}
	return value
}

// Missing ends a test that needs a part which CI supplies and this machine lacks. The test is skipped, or
// fails if ATTACCA_TEST_STRICT is 1. The reason says how to supply the part.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("ATTACCA_TEST_STRICT") == "1" {
		t.Fatalf("ATTACCA_TEST_STRICT forbids a skip: %s", reason)
	}
	Skip(t, reason)
}

// Long skips a test that takes many seconds, unless ATTACCA_TEST_STRICT is 1 or -run has asked for it.
func Long(t testing.TB) {
	t.Helper()
	if os.Getenv("ATTACCA_TEST_STRICT") != "1" && flag.Lookup("test.run").Value.String() == "" {
		Skip(t, "it is long: add -run . to include such tests")
	}
}

// Skip ends a test that even CI may leave out. A package announces each reason once.
func Skip(t testing.TB, reason string) {
	t.Helper()
	if _, repeated := announced.LoadOrStore(reason, true); !repeated {
		build, _ := debug.ReadBuildInfo()
		line := "SKIP\t" + strings.TrimSuffix(build.Path, ".test") + "\t" + t.Name() + " and any like it: " + reason + "\n"
		if out, err := os.OpenFile(terminal, os.O_WRONLY|os.O_APPEND, 0); err == nil {
			_, _ = out.WriteString(line)
			_ = out.Close()
		}
	}
	t.Skip(reason)
}
