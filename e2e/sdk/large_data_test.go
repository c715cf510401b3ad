package sdk

import (
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
)

// The key has only one namespace, which the SDK's address does not name. So the URLs that it is given, and uses without a key, must.
func TestTheJavaSDKSendsLargePayloadsAndFiles(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("java/target/jdk"); err != nil {
		testenv.Missing(t, "the java SDK is not installed: run e2e/sdk/install")
	}
	data := t.TempDir()
	secret := harness.MakeKey(t, keyName, "--role", "admin", "--data", data)
	node := harness.Start(t, harness.Options{Data: data})
	node.Key = secret
	team := node.CreateNamespace("team")
	var made struct{ Secret string }
	node.Must(http.MethodPost, "/keys", `{"name": "team", "role": "operator", "namespaces": ["team"]}`, &made)
	team.Register(`{"name": "large", "tasks": [{"name": "export", "taskReferenceName": "export", "inputParameters": {"rows": "${workflow.input.rows}"}}]}`)

	cmd := exec.Command("java/target/jdk/bin/java", "-XX:TieredStopAtLevel=1", "-cp", "java/target/dependency/*", "java/LargeData.java",
		node.API(), "team", made.Secret, t.TempDir())
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(strings.ToUpper(pair), "CONDUCTOR") })
	java := harness.Spawn(t, cmd)
	var started []string
	harness.Eventually(t, func() error {
		if !java.Running() {
			t.Fatal("the program has ended")
		}
		if started = reportLine.FindStringSubmatch(java.Log()); started == nil {
			return errors.New("no run has started")
		}
		return nil
	})
	run, rows := team.AwaitEnd(started[1]), strings.Repeat("0123456789abcdef", 6<<16)
	if run.Status != "COMPLETED" || run.Input["rows"] != rows || run.Output["rows"] != rows[:4<<20] {
		t.Fatalf("the run is %s (%s), with the input %.50v and the output %.50v", run.Status, run.ReasonForIncompletion, run.Input, run.Output)
	}
	// Without this, an SDK that sent both payloads whole would pass.
	if uploads, _ := filepath.Glob(filepath.Join(data, "namespaces", "*", "files", "[^.]*")); len(uploads) != 3 {
		t.Errorf("want an upload each for the input, the file and the output; got %q", uploads)
	}
}
