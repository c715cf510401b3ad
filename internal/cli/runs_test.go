package cli_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/cli"
	"github.com/attacca-engine/attacca/model"
)

const twoWaits = `
name: waits
tasks:
  - {name: a, taskReferenceName: a, type: WAIT}
  - {name: b, taskReferenceName: "b/2 +", type: WAIT}
outputParameters: {a: "${a.output.n}", input: "${workflow.input.n}"}
`

func serveWaits(t *testing.T) *node {
	t.Helper()
	t.Parallel()
	n := serve(t)
	n.apply(twoWaits)
	return n
}

func TestStartAndGet(t *testing.T) {
	n := serveWaits(t)
	id := n.start("waits", "--input", `{"n": 1.0}`, "--correlation-id", "cart\x1b[2J", "--priority", "7", "--domain", "*=eu,us", "--idempotency-key", "k")
	run := n.expect(id, "RUNNING a:IN_PROGRESS")
	equal(t, "start", fmt.Sprintf("%s %d %v", run.Input, run.Priority, run.TaskToDomain), `{"n":1.0} 7 map[*:eu,us]`)
	n.call("get", id).exits(0, `^Status +RUNNING$`, `^Correlation id +cart\\x1b\[2J$`, `^Input +\{"n":1.0\}$`, `^a +WAIT +IN_PROGRESS +1$`, `^a waits for a signal`)

	n.call("start", "waits", "--idempotency-key", "k").exits(cli.ExitFailure)
	var again map[string]string
	n.call("start", "waits", "--idempotency-key", "k", "--idempotency-strategy", "RETURN_EXISTING", "--json").exits(0).decode(&again)
	equal(t, "the same key", again["workflowId"], id)

	n.call("start", "waits", "--version", "2").exits(cli.ExitFailure, `^attacca: .*waits`)
	n.call("start", "waits", "--priority", "100").exits(cli.ExitFailure, `priority: must be from 0 to 99`)
	n.call("get", "search").exits(cli.ExitFailure, `no run has the id "search"`)
	n.call("get", id+"/status").exits(cli.ExitFailure)
	n.call("watch", "absent").exits(cli.ExitFailure, `^attacca: .*absent`)
}

func TestList(t *testing.T) {
	n := serveWaits(t)
	const odd = `a*") OR status IN ("RUNNING\`
	first, second := n.start("waits", "--correlation-id", odd), n.start("waits", "--correlation-id", "ab", "--input", `{"n": "needle"}`)
	n.call("terminate", first).exits(0)
	ids := func(flags ...string) string {
		var page model.SearchResult[model.WorkflowSummary]
		n.call(append([]string{"list", "--json"}, flags...)...).exits(0).decode(&page)
		var ids []string
		for _, run := range page.Results {
			ids = append(ids, run.WorkflowID)
		}
		return strings.Join(ids, " ")
	}
	equal(t, "correlation id", ids("--correlation-id", odd), first)
	equal(t, "a star is no wildcard", ids("--correlation-id", "a*"), "")
	equal(t, "status", ids("--name", "waits", "--status", "running,paused", "--since", "1d"), second)
	equal(t, "query", ids("--query", "status = TERMINATED OR status = FAILED", "--name", "waits"), first)
	equal(t, "text", ids("--text", "needle"), second)
	equal(t, "another name", ids("--name", "other"), "")
	n.call("list", "--limit", "1").exits(0, `^ID +WORKFLOW +VERSION +STATUS`, `^\S+ +waits +1 +\w+ +\d{4}-`, `add --offset 1`)
	n.call("list", "workflows").exits(0, `^waits +1 +2 `)
	n.call("list", "--status", "DONE").exits(cli.ExitUsage, `expected one of`)
	n.call("list", "--query", "colour = red").exits(cli.ExitFailure, `colour`)
}

func TestWatchLastsThroughARestart(t *testing.T) {
	n := serveWaits(t)
	watch := n.call("start", "waits", "--watch")
	id := watch.prints(`^started (\S+)\n`)[0]
	watch.prints(`^a waits for a signal`)
	n.call("watch", id, "--timeout", "50ms").exits(cli.ExitFailure, `has not ended after 50ms`)
	n.stop()
	watch.prints(`no answer from .*; trying again`)

	n = serveFrom(t, n.data, "--listen", strings.TrimPrefix(n.url, "http://"))
	n.call("signal", id, "--output", `{"n": 2}`).exits(0)
	watch.prints(`^b/2 \+ waits for a signal: attacca signal \S+ --task='b/2 \+'`)
	n.call("signal", id, "--task", "a").exits(cli.ExitFailure, `no open task has the reference name "a"`)
	n.call("signal", id, "--task", "b/2 +").exits(0)
	watch.exits(0, `\ACOMPLETED +\S+  a \(WAIT\)\nCOMPLETED +\S+  b/2 \+ \(WAIT\)\nwaits COMPLETED`, `"a": 2`)
	n.call("signal", id).exits(cli.ExitFailure)
}

func TestPauseResumeTerminateRestartRemove(t *testing.T) {
	n := serveWaits(t)
	id := n.start("waits")
	var result model.BulkResponse
	n.call("pause", "absent", id, "--json").exits(cli.ExitFailure, `^attacca: absent: `).decode(&result)
	equal(t, "the run after the absent one", fmt.Sprint(result.BulkSuccessfulResults, len(result.BulkErrorResults)), "["+id+"] 1")
	n.expect(id, "PAUSED a:IN_PROGRESS")
	n.call("resume", id).exits(0, "^resumed "+id)
	n.expect(id, "RUNNING a:IN_PROGRESS")

	n.call("terminate", id, "--reason", "a&b=c #1").exits(0)
	equal(t, "reason", n.expect(id, "TERMINATED a:CANCELED").ReasonForIncompletion, "a&b=c #1")
	n.apply("name: waits\nversion: 2\ntasks: [{name: c, taskReferenceName: c, type: WAIT}]")
	n.call("restart", id, "--latest").exits(0)
	n.expect(id, "RUNNING c:IN_PROGRESS")

	n.call("remove", id).exits(cli.ExitFailure, `the run is RUNNING; terminate it first, or add --force`)
	n.call("remove", id, "--force").exits(0)
	n.call("get", id).exits(cli.ExitFailure)
	equal(t, "listed after removal", strings.Contains(n.call("list").exits(0).output(), id), false)
}

func TestRetrySkipRerun(t *testing.T) {
	n := serveWaits(t)
	id := n.start("waits")
	n.call("signal", id, "--status", "FAILED").exits(0)
	n.expect(id, "FAILED a:FAILED")
	n.call("retry", id).exits(0)
	n.expect(id, "RUNNING a:FAILED a:IN_PROGRESS")

	id = n.start("waits")
	n.call("skip", id, "b/2 +", "--output", `{"why": "late"}`).exits(0)
	n.call("signal", id).exits(0)
	run := n.expect(id, "COMPLETED b/2 +:SKIPPED a:COMPLETED")
	equal(t, "the skipped task's output", string(run.Tasks[0].OutputData), `{"why":"late"}`)

	id = n.start("waits")
	n.call("signal", id).exits(0)
	n.expect(id, "RUNNING a:COMPLETED b/2 +:IN_PROGRESS")
	n.call("terminate", id).exits(0)
	n.call("rerun", id, "--from", "b/2 +", "--input", `{"n": 3}`).exits(0)
	equal(t, "the new input", string(n.expect(id, "RUNNING a:COMPLETED b/2 +:IN_PROGRESS").Input), `{"n":3}`)
}

func TestResetCallbacks(t *testing.T) {
	n := serveWaits(t)
	n.apply("name: late\ntasks: [{name: t, taskReferenceName: t, startDelay: 3600}]")
	id := n.start("late")
	equal(t, "before", n.get(id).Tasks[0].CallbackAfterSeconds, 3600)
	n.call("reset-callbacks", id).exits(0)
	equal(t, "after", n.get(id).Tasks[0].CallbackAfterSeconds, 0)
}
