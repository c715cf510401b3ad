package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/cli"
	"github.com/attacca-engine/attacca/model"
)

const examples = "../../examples"

func TestTheExamplesThatNeedNoWorkerRun(t *testing.T) {
	t.Parallel()
	outputs := map[string]string{
		"hello.json":    `{"greeting":"Hello, world!","length":13}`,
		"fork.json":     `{"sum":14,"largest":5}`,
		"loop.json":     `{"factorial":120}`,
		"approval.yaml": `{"amount":40,"approved":"automatically"}`,
		"events":        `{"item":null,"price":12}`,
	}
	for name, want := range outputs {
		var run model.Workflow
		launch(t, "run", filepath.Join(examples, name), "--json").exits(0).decode(&run)
		equal(t, name, string(run.Output), want)
	}
	launch(t, "validate", "--strict", examples).exits(0)
}

func TestRunShowsStepsAndLeavesNothing(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Setenv("TMP", temporary)
	t.Setenv("ATTACCA_DB", "not for a private server")
	c := launch(t, "run", examples+"/hello.json", "--input", `{"name": "Ada"}`).exits(0,
		`\ACOMPLETED +\S+  greet \(INLINE\)\nCOMPLETED +\S+  measure \(JSON_JQ_TRANSFORM\)\nhello COMPLETED in \S+\n\{\n  "greeting": "Hello, Ada!",`)
	equal(t, "standard error", c.stderr.String(), "")
	if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestRunShowsALoopAndAJoinAfterTheirTasks(t *testing.T) {
	t.Parallel()
	file := write(t, "nested.yaml", `
name: nested
tasks:
  - {name: f, taskReferenceName: fork, type: FORK_JOIN, forkTasks: [[
      {name: l, taskReferenceName: loop, type: DO_WHILE, loopCondition: $.loop.iteration < 2, loopOver: [{name: b, taskReferenceName: body, type: NOOP}]}]]}
  - {name: j, taskReferenceName: join, type: JOIN, joinOn: [loop]}
  - {name: a, taskReferenceName: after, type: NOOP}`)
	launch(t, "run", file).exits(0, `\A.* fork .*\n.* body__1 .*\n.* body__2 .*\n.* loop .*\n.* join .*\n.* after `)
}

func TestRunFails(t *testing.T) {
	t.Parallel()
	throws := write(t, "throws.yaml", `
name: throws
tasks:
  - {name: t, taskReferenceName: t, type: INLINE, inputParameters: {expression: 'throw new Error("no\x1b[2J luck")'}}`)
	c := launch(t, "run", throws).exits(cli.ExitFailure, `^FAILED_WITH_TERMINAL_ERROR .* t \(INLINE\): .*no\\x1b\[2J luck`, `^throws FAILED in`, `^attacca: the run ended FAILED: `)
	equal(t, "an escape is printed", strings.Contains(c.output(), "\x1b"), false)

	invalid := write(t, "invalid.yaml", "name: invalid\ntasks:\n  - {name: t, taskReferenceName: t, type: SWITCH}")
	launch(t, "run", invalid).exits(cli.ExitFailure, `invalid.yaml:3:\d+: error: tasks\[0\]: .*needs an expression`, `nothing was run`)
	launch(t, "run", write(t, "task.yaml", "name: t")).exits(cli.ExitFailure, `there is no workflow to run`)
	launch(t, "run", throws, "--name", "other").exits(cli.ExitFailure, `no workflow is named "other"`)
	launch(t, "run", throws, "--input", "[]").exits(cli.ExitFailure, `--input: expected a JSON object`)
}

func TestRunSaysHowToSignal(t *testing.T) {
	t.Parallel()
	run := launch(t, "run", examples+"/approval.yaml", "--input", `{"amount": 250}`)
	signal := run.prints(`^review waits for a signal: attacca (signal .*)\n`)[0]
	launch(t, strings.Fields(signal)...).exits(0)
	run.exits(0, `"approved": "after review"`)
}

const needsWorker = "name: child\ntasks: [{name: charge, taskReferenceName: c}]"

func TestRunSaysWhereWorkersPoll(t *testing.T) {
	t.Parallel()
	parent := write(t, "parent.yaml", "name: parent\ntasks: [{name: s, taskReferenceName: s, type: SUB_WORKFLOW, subWorkflowParam: {name: child}}]")
	run := launch(t, "run", parent, "--with", write(t, "child.yaml", needsWorker))
	address := run.prints(`^waiting for a worker to poll (\S+) for the task type "charge"`)[0]
	launch(t, "list", "--server", address).exits(0, `child +1 +RUNNING`)
	run.interrupt()
	run.exits(cli.ExitFailure, `interrupted before the run ended`)
}

func TestRunTimesOut(t *testing.T) {
	t.Parallel()
	launch(t, "run", write(t, "child.yaml", needsWorker), "--timeout", "50ms").exits(cli.ExitFailure, `the run has not ended after 50ms`)
}
