package sdk

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
)

// The SDKs extend a lease when a fifth of it is left, so a shorter one would not survive a busy machine.
const leaseSeconds, workSeconds = 25, 27

// Each check registers a workflow of two tasks, starts it, works it with the SDK's own runner and
// searches for it. The first task fails once; the second takes longer than its lease.
var checks = []struct {
	language  string
	installed string
	command   []string
}{
	{"java", "java/target/jdk", []string{"java/target/jdk/bin/java", "-XX:TieredStopAtLevel=1", "-cp", "java/target/dependency/*", "java/Check.java"}},
	{"python", "python/.venv", []string{"python/.venv/bin/python", "python/check.py"}},
	{"javascript", "javascript/node_modules", []string{"node", "javascript/check.js"}},
}

const keyName = "shop"

// tokenLifetime is so short that the slow task's heartbeat, at the least, needs a new token.
const tokenLifetime = "10s"

var reportLine = regexp.MustCompile(`(?m)^(?:started|read|found): (.*)$`)

func TestMain(m *testing.M) { harness.Main(m) }

func TestOfficialSDKs(t *testing.T) {
	// The checks mostly wait, and t.Parallel would hold them to GOMAXPROCS.
	var group sync.WaitGroup
	for _, check := range checks {
		// An SDK is given a key either way. An open server tells it that none is needed.
		for _, mode := range []string{"open", "namespace-by-url", "namespace-by-key"} {
			group.Go(func() {
				t.Run(check.language+"/"+mode, func(t *testing.T) {
					if _, err := os.Stat(check.installed); err != nil {
						testenv.Missing(t, "the "+check.language+" SDK is not installed: run e2e/sdk/install")
					}
					data, name, secret := t.TempDir(), keyName, "unknown"
					if mode != "open" {
						secret = harness.MakeKey(t, keyName, "--role", "admin", "--data", data)
					}
					node := harness.Start(t, harness.Options{Data: data, Args: []string{"--token-lifetime", tokenLifetime}})
					node.Key = secret
					api := node.API()
					if mode != "open" {
						node.Client = node.CreateNamespace("team")
					}
					switch mode {
					case "namespace-by-url":
						api = node.API()
					case "namespace-by-key":
						var made struct{ Secret string }
						node.Must(http.MethodPost, "/keys", `{"name": "team", "role": "admin", "namespaces": ["team"]}`, &made)
						name, secret = "team", made.Secret
					}
					storeExtensions(node)
					verify(t, node.AwaitEnd(runCheck(t, check.command, api, name, secret)))
					verifyExtensions(t, node)
					if hasRefused(t, node) != (mode != "open") {
						t.Error("want an SDK with a key, and no other, to have met an expired token")
					}
				})
			})
		}
	}
	group.Wait()
}

// hasRefused reports whether a node has answered 401.
func hasRefused(t *testing.T, node *harness.Node) bool {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, node.URL+"/metrics", nil)
	request.Header.Set("Authorization", "Bearer "+node.Key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	metrics, _ := io.ReadAll(response.Body)
	return strings.Contains(string(metrics), `code="401"`)
}

func sdkCommand(name, secret string, command ...string) *exec.Cmd {
	cmd := exec.Command(command[0], command[1:]...)
	// The SDKs take a server and keys from these, which are not the test's to use.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(strings.ToUpper(pair), "CONDUCTOR") })
	cmd.Env = append(cmd.Env, "CONDUCTOR_AUTH_KEY="+name, "CONDUCTOR_AUTH_SECRET="+secret)
	return cmd
}

// runCheck returns the id of the run that the SDK started, read to its end and found again.
func runCheck(t *testing.T, command []string, api, name, secret string) string {
	cmd := sdkCommand(name, secret, slices.Concat(command, []string{api, strconv.Itoa(leaseSeconds), strconv.Itoa(workSeconds)})...)
	process := harness.Spawn(t, cmd)
	if code := process.Wait(); code != 0 {
		t.Fatalf("exit code %d", code)
	}
	var report []string
	for _, line := range reportLine.FindAllStringSubmatch(process.Log(), -1) {
		report = append(report, line[1])
	}
	if len(report) != 3 || report[1] != "COMPLETED 3" || report[2] != report[0] {
		t.Fatalf("want a run's id, COMPLETED with 3 tasks, and that id found by search; got %q", report)
	}
	return report[0]
}

func verify(t *testing.T, run harness.Workflow) {
	var attempts []string
	for _, task := range run.Tasks {
		attempts = append(attempts, fmt.Sprintf("%s %s, polls: %d", task.ReferenceTaskName, task.Status, task.PollCount))
	}
	want := []string{"charge FAILED, polls: 1", "charge COMPLETED, polls: 1", "ship COMPLETED, polls: 1"}
	if !slices.Equal(attempts, want) {
		t.Fatalf("got the attempts %q, want %q", attempts, want)
	}
	if reason := run.Tasks[0].ReasonForIncompletion; !strings.Contains(reason, "card declined") {
		t.Errorf("the failed attempt's reason is %q", reason)
	}
	if ship := run.Tasks[2]; ship.ResponseTimeoutSeconds != leaseSeconds || ship.EndTime-ship.StartTime <= leaseSeconds*1000 {
		t.Errorf("the slow task did not outlast a lease of %d s: %+v", leaseSeconds, ship)
	}
	if label := run.Output["label"]; label != "paid by Zoë, shipped" {
		t.Errorf("the output is %v", run.Output)
	}
}
