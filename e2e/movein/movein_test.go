package movein

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/base/testenv"
	"github.com/attacca-engine/attacca/internal/cli/movein"
	"github.com/attacca-engine/attacca/model"
)

func TestFromAStandIn(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	suite(t, twins, func(t *testing.T) *side { return standIn(t) })
}

func TestFromConductor(t *testing.T) {
	t.Parallel()
	conductor := realConductor(t)
	suite(t, slices.DeleteFunc(slices.Clone(twins), func(w twin) bool { return w.notOnConductor }), func(*testing.T) *side { return conductor })
}

func suite(t *testing.T, twins []twin, source func(*testing.T) *side) {
	// The tests mostly wait, so they run together whatever -parallel is.
	var running sync.WaitGroup
	defer running.Wait()
	slots := make(chan struct{}, 8)
	run := func(name string, test func(t *testing.T, from *side)) {
		slots <- struct{}{}
		running.Go(func() {
			defer func() { <-slots }()
			t.Run(name, func(t *testing.T) { test(t, source(t)) })
		})
	}
	run("obstacles", testObstacles)
	run("killed", testKilled)
	run("claimed meanwhile", testClaimedMeanwhile)
	run("one side", testOneSide)
	run("timers", testTimers)
	run("controls", testControls)
	run("a failure during a pause", testFailureDuringAPause)
	run("late answers", testLateAnswers)
	run("definitions", testDefinitions)
	for _, w := range twins {
		run("twins/"+w.name, func(t *testing.T, from *side) {
			to, _ := newAttacca(t)
			playTwins(t, from, to, w)
		})
	}
}

func testOneSide(t *testing.T, from *side) {
	to, _ := newAttacca(t)
	name, inline := newName(), newName()
	def := fmt.Sprintf(`{"name": %q, "tasks": [%s]}`, inline, list(work(name, `"pin": "${workflow.input.pin}"`), work("next", `"id": "${`+name+`.taskId}"`)))
	id := from.start(t, inline, `, "workflowDef": `+def+`, "priority": 7, "correlationId": "order-1", "taskToDomain": {"*": "blue"}, "input": {"pin": 1}`)
	task := from.task(t, id, name, model.TaskScheduled)
	must(t, from.Log(t.Context(), task.TaskID, "before the move"))
	harness.Eventually(t, func() error {
		if logs, err := from.Logs(t.Context(), task.TaskID); len(logs) == 0 {
			return fmt.Errorf("no log yet: %w", err)
		}
		if outcome := importRuns(t, from, to)[id]; outcome.Result != movein.Movable {
			return fmt.Errorf("a run of an inline definition is not found: %+v", outcome)
		}
		return nil
	})
	equal(t, "after a report", brief(from.run(t, id)), "RUNNING "+name+":SCHEDULED")
	if _, err := to.Workflow(t.Context(), id); !errors.Is(err, client.ErrNotFound) {
		t.Fatalf("a report has stored the run: %v", err)
	}

	move(t, from, to, inline, id)
	equal(t, "tasks handed out by Conductor", len(from.poll(t, name, "blue")), 0)
	polled := to.poll(t, name, "blue")
	if len(polled) != 1 {
		t.Fatalf("the copy's task is not handed out: %s", brief(to.run(t, id)))
	}
	equal(t, "the task", fmt.Sprint(polled[0].TaskID, polled[0].WorkflowPriority, *polled[0].CorrelationID, string(polled[0].InputData)),
		fmt.Sprint(task.TaskID, 7, "order-1", `{"pin":1}`))
	reply, err := to.Heartbeat(t.Context(), task.TaskID, model.Heartbeat{WorkerID: "w"})
	must(t, err)
	equal(t, "a heartbeat", reply.Continue, true)
	must(t, to.Log(t.Context(), task.TaskID, "after it"))
	logs, err := to.Logs(t.Context(), task.TaskID)
	must(t, err)
	equal(t, "the log", fmt.Sprint(slice.Map(logs, func(line model.TaskExecLog) string { return line.Log })), "[before the move after it]")
	found, err := to.SearchTasks(t.Context(), client.Search{Query: "taskId = '" + task.TaskID + "'"})
	must(t, err)
	equal(t, "tasks found by the id", len(found.Results), 1)
	to.answer(t, task, model.TaskCompleted, "{}")
	next := to.task(t, id, "next", model.TaskScheduled)
	equal(t, "the next task", next.Domain+string(next.InputData), `blue{"id":"`+task.TaskID+`"}`)

	// The original stays, and must not come back once the copy is gone.
	must(t, to.Remove(t.Context(), id))
	wantOutcome(t, importRuns(t, from, to, "--move", "--workflow", inline)[id], movein.Earlier, "^$")
	if logs, _ := to.Logs(t.Context(), task.TaskID); len(logs) > 0 {
		t.Errorf("a removed run has logs: %v", logs)
	}
	other, _ := newAttacca(t)
	wantOutcome(t, importRuns(t, from, other, "--move", "--workflow", inline)[id], movein.Left, "another server or namespace")

	// That is how a user takes a run back, and moves it again.
	from.call(t, http.MethodPut, "workflow/"+id+"/resume", "")
	from.call(t, http.MethodPost, "workflow/"+id+"/resetcallbacks", "")
	equal(t, "tasks handed out after moving back", len(from.poll(t, name, "blue")), 1)
	from.answer(t, task, model.TaskCompleted, "{}")
	move(t, from, to, inline, id)
	to.expect(t, id, "RUNNING "+name+":COMPLETED next:SCHEDULED")
	from.call(t, http.MethodPut, "workflow/"+id+"/resume", "")
	wantOutcome(t, importRuns(t, from, to, "--move", "--workflow", inline)[id], movein.Left, "resumed on Conductor")
}

func testTimers(t *testing.T, from *side) {
	to, clock := newAttacca(t)
	name := newName()
	until := time.Now().UTC().Add(5*time.Hour + 30*time.Minute).Format("2006-01-02 15:04 UTC")
	from.register(t, name, fork("f", `"never"`,
		op("SIMPLE", name, defined(name, `"retryCount": 1, "retryDelaySeconds": 3600`)),
		op("WAIT", "short", input(`"duration": "2h"`)),
		op("HUMAN", "slow", `, "optional": true`+defined("slow", `"retryCount": 0, "timeoutSeconds": 14400, "responseTimeoutSeconds": 14400, "timeoutPolicy": "RETRY"`)),
		op("WAIT", "dated", input(`"until": "`+until+`"`)), op("WAIT", "never", ""),
	), `, "timeoutSeconds": 25200, "timeoutPolicy": "TIME_OUT_WF"`)
	id := from.start(t, name, "")
	from.answer(t, from.task(t, id, name, model.TaskScheduled), model.TaskFailed, "{}")
	from.task(t, id, name, model.TaskScheduled)

	// Each timer counts from when it began, and so not from the move.
	clock.Advance(50 * time.Minute)
	move(t, from, to, name, id)
	equal(t, "retries handed out early", len(to.poll(t, name, "")), 0)
	clock.Advance(11 * time.Minute)
	harness.Eventually(t, func() error {
		for _, task := range to.poll(t, name, "") {
			to.answer(t, task, model.TaskCompleted, "{}")
			return nil
		}
		return errors.New("the retry is not handed out")
	})
	for _, step := range []struct {
		after  time.Duration
		ref    string
		status model.TaskStatus
	}{
		{time.Hour, "short", model.TaskCompleted}, {2 * time.Hour, "slow", model.TaskCompletedWithErrors},
		{90 * time.Minute, "dated", model.TaskCompleted}, {90 * time.Minute, "never", model.TaskCanceled},
	} {
		clock.Advance(step.after - 10*time.Minute)
		to.task(t, id, step.ref, model.TaskInProgress)
		clock.Advance(10 * time.Minute)
		to.task(t, id, step.ref, step.status)
	}
	equal(t, "the run", to.run(t, id).Status, model.WorkflowTimedOut)
}

// testControls has a run skipped and retried on Conductor, and then retried and rerun here.
func testControls(t *testing.T, from *side) {
	to, _ := newAttacca(t)
	name := newName()
	once := func(ref string) string { return op("SIMPLE", ref, defined(ref, `"retryCount": 0`)) }
	from.register(t, name, list(once("a"), work("skipped", ""), child("sub", `"n": 1`, once("b"), "")), "")
	id := from.start(t, name, "")
	from.answer(t, from.task(t, id, "a", model.TaskScheduled), model.TaskFailed, "{}")
	from.expect(t, id, "FAILED a:FAILED")
	from.call(t, http.MethodPost, "workflow/"+id+"/retry", "")
	from.call(t, http.MethodPut, "workflow/"+id+"/skiptask/skipped", "{}")
	a := from.task(t, id, "a", model.TaskScheduled)
	from.answer(t, a, model.TaskCompleted, "{}")
	b := from.task(t, id, "b", model.TaskScheduled)
	move(t, from, to, name, id)

	const before = "skipped:SKIPPED a:FAILED a:COMPLETED "
	to.answer(t, b, model.TaskFailed, "{}")
	to.expect(t, id, "FAILED "+before+"sub:FAILED FAILED b:FAILED")
	must(t, to.Retry(t.Context(), b.WorkflowInstanceID))
	to.expect(t, id, "RUNNING "+before+"sub:IN_PROGRESS RUNNING b:FAILED b:SCHEDULED")
	equal(t, "the retried task", to.task(t, id, "b", model.TaskScheduled).RetriedTaskID, b.TaskID)
	must(t, to.Terminate(t.Context(), id, ""))
	to.expect(t, id, "TERMINATED "+before+"sub:CANCELED TERMINATED b:FAILED b:CANCELED")
	must(t, to.Rerun(t.Context(), id, model.RerunRequest{ReRunFromTaskID: a.TaskID}))
	equal(t, "the task that is rerun", to.task(t, id, "a", model.TaskScheduled).TaskID, a.TaskID)
}

// testFailureDuringAPause has a forked child fail. Conductor's JOIN then fails at once, since nothing is retried in a pause.
func testFailureDuringAPause(t *testing.T, from *side) {
	to, _ := newAttacca(t)
	name := newName()
	from.register(t, name, list(op("FORK_JOIN_DYNAMIC", "d", `, "dynamicForkTasksParam": "tasks", "dynamicForkTasksInputParamName": "inputs"`+
		input(`"tasks": [`+op("SIMPLE", "x", defined("x", retried))+`], "inputs": {"x": {"n": 1}}`)), op("JOIN", "j", "")), "")
	id := from.start(t, name, "")
	first := from.task(t, id, "x", model.TaskScheduled)
	from.call(t, http.MethodPut, "workflow/"+id+"/pause", "")
	from.answer(t, first, model.TaskFailed, "{}")
	if from.real {
		from.task(t, id, "j", model.TaskFailed)
	}
	move(t, from, to, name, id)
	must(t, to.Resume(t.Context(), id))
	second := to.task(t, id, "x", model.TaskScheduled)
	equal(t, "the retry", second.RetriedTaskID+second.ParentTaskID+string(second.InputData), first.TaskID+from.run(t, id).Tasks[0].TaskID+`{"n":1}`)
	to.answer(t, second, model.TaskCompleted, "{}")
	to.expect(t, id, "COMPLETED d:COMPLETED x:FAILED j:COMPLETED x:COMPLETED")
}

func testLateAnswers(t *testing.T, from *side) {
	to, _ := newAttacca(t)
	name := newName()
	from.register(t, name, list(op("HUMAN", "approve", ""), work("pay", `"ok": "${approve.output.ok}"`)), "")
	id := from.start(t, name, "")
	move(t, from, to, name, id)
	from.answer(t, from.task(t, id, "approve", model.TaskInProgress), model.TaskCompleted, `{"ok": true}`)
	wantOutcome(t, importRuns(t, from, to, "--workflow", name)[id], movein.Earlier, "approve was answered on Conductor, which --move")
	to.expect(t, id, "RUNNING approve:IN_PROGRESS")
	wantOutcome(t, importRuns(t, from, to, "--move", "--workflow", name)[id], movein.Earlier, "is passed on")
	equal(t, "the next input", string(to.task(t, id, "pay", model.TaskScheduled).InputData), `{"ok":true}`)
	wantOutcome(t, importRuns(t, from, to, "--move", "--workflow", name)[id], movein.Earlier, "^$")
	from.expect(t, id, "PAUSED approve:COMPLETED")
}

func testObstacles(t *testing.T, from *side) {
	to, _ := newAttacca(t)
	claimed, polled := newName(), newName()
	const timed = `, "timeoutSeconds": 3600, "timeoutPolicy": "TIME_OUT_WF", "failureWorkflow": "refund"`
	cases := []struct{ tasks, fields, ref, reason string }{
		{tasks: fork("f", `"h"`, op("HUMAN", "h", ""), child("sub", `"n": 1`, work(claimed, ""), "")), ref: claimed, reason: "^workflow .*: a worker has task " + claimed},
		{tasks: work(polled, ""), reason: "workers still poll Conductor"},
		{tasks: op("EVENT", "e", `, "sink": "conductor", "asyncComplete": true`), reason: "the EVENT task e is under way"},
		{tasks: op("HUMAN", "h", input(`"scan": "conductor://file/1"`)), reason: "names a file"},
		{tasks: list(op("HUMAN", "h", ""), op("PULL_WORKFLOW_MESSAGES", "pull", "")), reason: "task pull reads workflow messages"},
		{tasks: op("HUMAN", "h", ""), fields: timed, reason: "start its failure workflow"},
	}
	var flags, ids []string
	var timedName string
	for _, c := range cases {
		timedName = newName()
		from.register(t, timedName, c.tasks, c.fields)
		id := from.start(t, timedName, "")
		if c.ref != "" {
			from.task(t, id, c.ref, model.TaskScheduled)
			equal(t, "claimed", len(from.poll(t, c.ref, "")), 1)
		}
		flags, ids = append(flags, "--workflow", timedName), append(ids, id)
	}
	// Whoever polls a queue takes what is due in it, so Conductor's report of its pollers is what changes here.
	var writes atomic.Int32
	busy := relay(t, from.url, func(r *http.Request, body []byte, pass func(string, []byte) (int, []byte)) (int, []byte) {
		if r.Method != http.MethodGet {
			writes.Add(1)
		} else if strings.Contains(r.RequestURI, "polldata") {
			return http.StatusOK, fmt.Appendf(nil, `[{"queueName": %q, "lastPollTime": %d}]`, polled, time.Now().UnixMilli())
		}
		return pass(r.RequestURI, body)
	})
	outcomes := importRuns(t, busy, to, append(flags, "--move")...)
	for i, c := range cases {
		wantOutcome(t, outcomes[ids[i]], movein.Left, c.reason)
	}
	equal(t, "writes to Conductor", writes.Load(), 0)
	wantOutcome(t, importRuns(t, from, to, "--move", "--workflow", timedName, "--despite-timeouts")[ids[len(ids)-1]], movein.Moved, "^$")
}

// testClaimedMeanwhile has a worker take a task at the worst moment: just before it is postponed.
func testClaimedMeanwhile(t *testing.T, from *side) {
	to, _ := newAttacca(t)
	name, other := newName(), newName()
	from.register(t, name, fork("f", `"h"`, op("HUMAN", "h", ""), work(name, ""), work(other, "")), "")
	id := from.start(t, name, "")
	var claim sync.Once
	racing := relay(t, from.url, func(r *http.Request, body []byte, pass func(string, []byte) (int, []byte)) (int, []byte) {
		if r.Method == http.MethodPost {
			claim.Do(func() { equal(t, "claimed", len(from.poll(t, name, "")), 1) })
		}
		return pass(r.RequestURI, body)
	})
	wantOutcome(t, importRuns(t, racing, to, "--move", "--workflow", name)[id], movein.Left, "a worker has task "+name)
	equal(t, "the original", from.run(t, id).Status, model.WorkflowRunning)
	equal(t, "the claimed task, handed out again", len(from.poll(t, name, "")), 0)
	harness.Eventually(t, func() error {
		if len(from.poll(t, other, "")) == 0 {
			return errors.New("the other task is still postponed")
		}
		return nil
	})
	if _, err := to.Workflow(t.Context(), id); !errors.Is(err, client.ErrNotFound) {
		t.Errorf("the run is on both sides: %v", err)
	}
}

// testKilled cuts an import off after each of its writes, whose reply is lost, and runs it again.
func testKilled(t *testing.T, from *side) {
	to, _ := newAttacca(t)
	name := newName()
	from.register(t, name, fork("f", `"sub"`, child("sub", `"n": 1`, work(name, ""), ""), op("SIMPLE", "late", `, "startDelay": 3600`)), "")
	importRuns(t, from, to, "--move", "--workflow", name) // it copies the definition
	var ids []string
	for cut, finished := int32(1), false; !finished; cut++ {
		id := from.start(t, name, "")
		ids = append(ids, id)
		from.task(t, id, name, model.TaskScheduled)
		ctx, kill := context.WithCancel(t.Context())
		var writes atomic.Int32
		dying := func(r *http.Request, body []byte, pass func(string, []byte) (int, []byte)) (int, []byte) {
			if writes.Load() >= cut {
				return http.StatusGone, nil
			}
			status, reply := pass(r.RequestURI, body)
			if r.Method != http.MethodGet && !strings.Contains(r.RequestURI, "/metadata/") && writes.Add(1) == cut {
				kill()
				return http.StatusGone, nil
			}
			return status, reply
		}
		attacca(ctx, "import", "--runs", "--move", "--workflow", name, "--from", relay(t, from.url, dying).url, "--server", relay(t, to.url, dying).url)
		finished = ctx.Err() == nil
		kill()

		move(t, from, to, name, id)
		to.expect(t, id, "RUNNING f:COMPLETED sub:IN_PROGRESS late:SCHEDULED f_join:IN_PROGRESS RUNNING "+name+":SCHEDULED")
		equal(t, "the delay", to.task(t, id, "late", model.TaskScheduled).CallbackAfterSeconds, 3600)
		equal(t, "tasks handed out here", len(to.poll(t, name, "")), 1)
		for _, original := range from.family(t, id) {
			equal(t, "an original", original.Status, model.WorkflowPaused)
		}
	}
	equal(t, "tasks handed out by Conductor", len(from.poll(t, name, "")), 0)
	if len(ids) < 8 {
		t.Errorf("an import has only %d writes to be cut off at", len(ids)-1)
	}
}

func testDefinitions(t *testing.T, from *side) {
	to, _ := newAttacca(t)
	name := newName()
	from.call(t, http.MethodPost, "metadata/taskdefs", fmt.Sprintf(`[{"name": %q, "retryCount": 5, "inputTemplate": {"a": null}, "ownerEmail": "a@example.com"}]`, name))
	from.register(t, name, list(work(name, `"none": null`), twins[1].tasks), `, "outputParameters": {"x": "${x.output}"}`)
	from.call(t, http.MethodPost, "event", fmt.Sprintf(`{"name": %[1]q, "event": "conductor:%[1]s", "active": false,
		"actions": [{"action": "start_workflow", "start_workflow": {"name": %[1]q, "input": {"a": "${a}"}}}]}`, name))
	from.call(t, http.MethodPost, "scheduler/schedules", fmt.Sprintf(`{"name": %[1]q, "cronExpression": "0 0 3 1 1 ?", "paused": true,
		"startWorkflowRequest": {"name": %[1]q, "version": 1}}`, name))
	for _, action := range []string{"created", "unchanged"} {
		stdout, stderr, code := attacca(t.Context(), "import", "--from", from.url, "--server", to.url)
		equal(t, "the exit code after "+stderr, code, 0)
		for _, kind := range []string{"task", "workflow", "event handler", "schedule"} {
			if line := fmt.Sprintf("%-9s  %s %q", action, kind, name); !strings.Contains(stdout, line) {
				t.Errorf("import does not print %s\n%s", line, stdout)
			}
		}
	}
	def, err := to.TaskDef(t.Context(), name)
	must(t, err)
	equal(t, "the retryCount", def.RetryCount, 5)
	equal(t, "a copy's first input", string(to.run(t, to.start(t, name, "")).Tasks[0].InputData), `{"none":null,"a":null}`)
}
