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

// A slow worker keeps a shard for longer than its lease and is killed. A second one goes on from the checkpoints.
func TestJavaNightlyExample(t *testing.T) {
	const jdk, jars, leaseMillis = "java/target/jdk/bin/", "java/target/dependency/*", 4000
	if _, err := os.Stat(jdk); err != nil {
		testenv.Missing(t, "the java SDK is not installed: run e2e/sdk/install")
	}
	classes := t.TempDir()
	sources, _ := filepath.Glob("../../examples/nightly-java/*.java")
	if harness.Spawn(t, exec.Command(jdk+"javac", append([]string{"-J-XX:TieredStopAtLevel=1", "-cp", jars, "-d", classes}, sources...)...)).Wait() != 0 {
		t.Fatal("the example does not compile")
	}
	node := harness.Start(t, harness.Options{})
	node.Must(http.MethodPost, "/metadata/taskdefs",
		`[{"name": "java_nightly_process", "responseTimeoutSeconds": 4, "retryCount": 10, "retryDelaySeconds": 0}]`, nil)
	nightly := func(millisPerSite string) *harness.Process {
		cmd := exec.Command(jdk+"java", "-XX:TieredStopAtLevel=1", "-DmillisPerSite="+millisPerSite,
			"-cp", classes+string(os.PathListSeparator)+jars, "Nightly", node.API(), "2027-01-31")
		cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(strings.ToUpper(pair), "CONDUCTOR") })
		return harness.Spawn(t, cmd)
	}

	slow := nightly("1000")
	harness.Eventually(t, func() error {
		if !slow.Running() {
			t.Fatal("the example has exited")
		}
		var open []struct {
			StartTime, UpdateTime int64
			Checkpoint            struct{ Sites int }
		}
		node.Must(http.MethodGet, "/admin/task/java_nightly_process?count=500", nil, &open)
		for _, task := range open {
			if task.Checkpoint.Sites > 0 && task.StartTime > 0 && task.UpdateTime-task.StartTime > leaseMillis {
				return nil
			}
		}
		return errors.New("no shard with a checkpoint has outlasted its lease")
	})
	slow.Kill()

	fast := nightly("0")
	if code := fast.Wait(); code != 0 {
		t.Fatalf("exit code %d", code)
	}
	for _, want := range []string{"resuming a shard after ", "2027-01-31: 30000 sites used 1485000 kWh"} {
		if !strings.Contains(fast.Log(), want) {
			t.Errorf("the output lacks %q", want)
		}
	}
	for name, want := range map[string]int{"java_nightly_process": 4, "java_nightly_reduce": 30} {
		var def struct{ ResponseTimeoutSeconds int }
		if node.Must(http.MethodGet, "/metadata/taskdefs/"+name, nil, &def); def.ResponseTimeoutSeconds != want {
			t.Errorf("%s has a lease of %d s, want %d", name, def.ResponseTimeoutSeconds, want)
		}
	}
}
