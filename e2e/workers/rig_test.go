package workers

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/worker"
)

// programVariable makes the test binary the Go program.
const programVariable = "WORKERS_TEST_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(programVariable) == "" {
		harness.Main(m)
	} else if err := goProgram(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// language returns the command that runs its program, or skips the test.
type language func(testing.TB) []string

var languages = map[string]language{
	"go": func(t testing.TB) []string {
		self, err := os.Executable()
		must(t, err)
		return []string{self}
	},
	"java": func(t testing.TB) []string {
		return []string{"java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp", testenv.Need(t, "ATTACCA_TEST_JOBS_JAVA"), "Suite"}
	},
	"python": func(t testing.TB) []string {
		return []string{testenv.Need(t, "ATTACCA_TEST_JOBS_PYTHON"), filepath.Join("python", "suite.py")}
	},
}

// together runs subtests at once. They mostly wait, so t.Parallel, which allows one for each CPU, would be slow.
func together[T any](t *testing.T, cases map[string]T, run func(*testing.T, T)) {
	var running sync.WaitGroup
	for name, each := range cases {
		running.Go(func() { t.Run(name, func(t *testing.T) { run(t, each) }) })
	}
	running.Wait()
}

// rig is a server, and the way to start one language's program on it.
type rig struct {
	*client.Client
	t       testing.TB
	ctx     context.Context
	node    *harness.Node
	program []string
	env     []string
}

func newRig(t testing.TB, program []string, options harness.Options) rig {
	node := harness.Start(t, options)
	return rig{node: node, program: program, env: []string{"ATTACCA_SERVER=" + node.URL}}.in(t).calling(node.URL)
}

func (r rig) in(t testing.TB) rig {
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	t.Cleanup(cancel)
	r.t, r.ctx = t, ctx
	return r
}

func (r rig) calling(url string, options ...client.Option) rig {
	var err error
	r.Client, err = client.New(url, options...)
	r.ok(err)
	r.t.Cleanup(r.Close)
	return r
}

// with adds variables for the program.
func (r rig) with(env ...string) rig {
	r.env = slices.Concat(r.env, env)
	return r
}

func (r rig) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.ctx, r.program[0], slices.Concat(r.program[1:], args)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, "ATTACCA_") })
	cmd.Env = append(append(cmd.Env, programVariable+"=1"), r.env...)
	return cmd
}

func (r rig) spawn(args ...string) *harness.Process { return harness.Spawn(r.t, r.command(args...)) }

// output runs the program to its end. Its error has what the program wrote to stderr.
func (r rig) output(args ...string) (string, error) {
	var complaints bytes.Buffer
	cmd := r.command(args...)
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, &complaints)
	}
	return strings.TrimSpace(string(out)), err
}

// awaitDefinitions waits for those that a worker of the mode "work" registers.
func (r rig) awaitDefinitions() {
	r.t.Helper()
	harness.Eventually(r.t, func() error {
		if _, err := r.TaskDef(r.ctx, "echo"); err != nil {
			return err
		}
		_, err := r.WorkflowDef(r.ctx, "letters", 0)
		return err
	})
}

// defineProbe gives it a lease, and retries with no pause.
func (r rig) defineProbe(leaseSeconds int64) {
	def := worker.NewTaskDef("probe")
	def.ResponseTimeoutSeconds, def.RetryDelaySeconds, def.RetryCount = leaseSeconds, 0, 1
	def.RuntimeMetadata = []string{"bank", "absent"}
	r.ok(r.SaveTaskDefs(r.ctx, def))
}

// start starts a run of one task, of the partition "p".
func (r rig) start(taskType string, input any) string {
	r.t.Helper()
	def, err := client.Workflow{Name: "one", Steps: []client.Step{client.Task(taskType)}}.Build()
	r.ok(err)
	def.Tasks[0].InputParameters, err = json.Marshal(input)
	r.ok(err)
	id, err := r.StartWith(r.ctx, model.StartWorkflowRequest{Name: def.Name, WorkflowDef: def, Partition: "p"})
	r.ok(err)
	return id
}

func (r rig) attempts(id string) []*model.Task {
	r.t.Helper()
	run, err := r.Workflow(r.ctx, id)
	r.ok(err)
	return run.Tasks
}

// ends waits until a run has ended, checks the statuses of its attempts, and returns the last.
func (r rig) ends(id string, want ...model.TaskStatus) *model.Task {
	r.t.Helper()
	err := r.Await(r.ctx, id, nil)
	attempts := r.attempts(id)
	if !slices.EqualFunc(attempts, want, func(attempt *model.Task, status model.TaskStatus) bool { return attempt.Status == status }) {
		shown, _ := json.Marshal(attempts)
		r.t.Fatalf("the run ended with %v and the attempts %.3000s, want %v", err, shown, want)
	}
	return attempts[len(attempts)-1]
}

// file returns the path of one that does not exist yet.
func (r rig) file() string { return filepath.Join(r.t.TempDir(), "sign") }

func (r rig) awaitFile(path string) {
	r.t.Helper()
	harness.Eventually(r.t, func() error {
		_, err := os.Stat(path)
		return err
	})
}

func (r rig) equal(what string, got any, want string) {
	r.t.Helper()
	if fmt.Sprint(got) != want {
		r.t.Errorf("%s: got %.500v, want %.500s", what, fmt.Sprint(got), want)
	}
}

func (r rig) contains(what string, got any, want string) {
	r.t.Helper()
	if !strings.Contains(fmt.Sprint(got), want) {
		r.t.Errorf("%s: got %v, want it to have %q", what, got, want)
	}
}

func (r rig) ok(err error) {
	r.t.Helper()
	must(r.t, err)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func touch(path string) {
	if path != "" {
		_ = os.WriteFile(path, nil, 0o600) // whoever waits for it says that it is missing
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
