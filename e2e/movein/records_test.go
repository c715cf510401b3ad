package movein

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness/inprocess"
	"github.com/attacca-engine/attacca/internal/cli"
	"github.com/attacca-engine/attacca/internal/cli/movein"
	"github.com/attacca-engine/attacca/internal/store/pgtest"
	"github.com/attacca-engine/attacca/model"
	"github.com/attacca-engine/attacca/server"
)

// midway returns the records of a family in its loop's second pass, with an ended sub-workflow and an open one.
func midway(t *testing.T) []*model.Workflow {
	from := standIn(t)
	from.register(t, "order", list(work("a", ""), loop("l", 2, "",
		op("FORK_JOIN_DYNAMIC", "d", input(`"forkTaskName": "part", "forkTaskInputs": [{}]`)), op("JOIN", "j", ""),
		child("sub", `"n": 1`, op("HUMAN", "h", ""), ""))), "")
	p := &player{id: from.start(t, "order", "")}
	for range 4 {
		p.answer(t, from, p.next(t, from))
	}
	p.next(t, from)
	return from.family(t, p.id)
}

func clone(t *testing.T, runs []*model.Workflow) (copies []*model.Workflow) {
	data, err := json.Marshal(runs)
	must(t, err)
	must(t, json.Unmarshal(data, &copies))
	return copies
}

func named(run *model.Workflow, name string) *model.Task {
	return run.Tasks[slices.IndexFunc(run.Tasks, func(t *model.Task) bool { return t.ReferenceTaskName == name })]
}

func without(run *model.Workflow, name string) {
	run.Tasks = slices.DeleteFunc(run.Tasks, func(t *model.Task) bool { return t.ReferenceTaskName == name })
}

func TestRecordsThatMakeNoSense(t *testing.T) {
	t.Parallel()
	to, _ := newAttacca(t)
	sound := midway(t)
	type family = []*model.Workflow
	for reason, spoil := range map[string]func(f family){
		"task l has a record, but nothing":          func(f family) { without(f[0], "a") },
		"task j__2 should have been scheduled":      func(f family) { without(f[0], "j__2"); without(f[0], "sub__2") },
		"task _part_0__1 should have been":          func(f family) { without(f[0], "_part_0__1") },
		"task d__3 should have been":                func(f family) { named(f[0], "l").Iteration = 3 },
		"the loop l is in pass 1000000000":          func(f family) { named(f[0], "l").Iteration = 1e9 },
		"has gone on from task j__1":                func(f family) { without(f[0], "sub__1") },
		"task a has no place":                       func(f family) { named(f[0], "a").WorkflowTask.TaskReferenceName = "b" },
		"task a has the type b":                     func(f family) { named(f[0], "a").TaskType = "b" },
		"task a is in external storage":             func(f family) { named(f[0], "a").ExternalOutputPayloadStoragePath = "x" },
		"its input or output is in external":        func(f family) { f[2].ExternalInputPayloadStoragePath = "x" },
		"the id of task h is empty, or is used":     func(f family) { f[2].Tasks[0].TaskID = f[1].Tasks[0].TaskID },
		"task h has a time that is not":             func(f family) { f[2].Tasks[0].StartTime = -1 },
		"has not started its sub-workflow":          func(f family) { named(f[0], "sub__2").SubWorkflowID = "" },
		"the sub-workflow gone of task sub__2":      func(f family) { named(f[0], "sub__2").SubWorkflowID = "gone" },
		"no task of the family has started it":      func(f family) { named(f[0], "sub__1").SubWorkflowID = "gone" },
		"which is another's":                        func(f family) { f[2].ParentWorkflowID = f[1].WorkflowID },
		"a family moves whole":                      func(f family) { f[0], f[2] = f[2], f[0] },
		"lacks its workflowDefinition":              func(f family) { f[2].WorkflowDefinition = nil },
		"priority: must be from 0":                  func(f family) { f[2].Priority = 100 },
		"a worker's on Conductor and built in here": func(f family) { f[2].WorkflowDefinition.Tasks[0].Type = model.TypeDAG },
		"task a has a second record": func(f family) {
			again := *named(f[0], "a")
			again.TaskID = "again"
			f[0].Tasks = append(f[0].Tasks, &again)
		},
	} {
		spoilt := clone(t, sound)
		spoil(spoilt)
		_, err := to.ImportRuns(t.Context(), model.RunImport{Runs: spoilt})
		if !errors.Is(err, client.ErrInvalid) || !strings.Contains(err.Error(), reason) || !uuidPattern.MatchString(err.Error()) {
			t.Errorf("got %v; want a refusal that names a run and says: %s", err, reason)
		}
	}
	stored, err := to.SearchWorkflows(t.Context(), client.Search{})
	must(t, err)
	equal(t, "runs stored by refusals", len(stored.Results), 0)
}

// TestAFamilyOnPostgres also has what the stand-in cannot show: a child's end that its parent has not heard of, and fields that Conductor ignores.
func TestAFamilyOnPostgres(t *testing.T) {
	t.Parallel()
	config := server.Config{Listen: "127.0.0.1:0", DB: pgtest.URL(t), Data: t.TempDir()}
	one, other := at(t, inprocess.Serve(t, config)), at(t, inprocess.Serve(t, config))
	runs := midway(t)
	top, last := runs[0], runs[2]
	last.Status, last.Tasks[0].Status, last.Output = model.WorkflowCompleted, model.TaskCompleted, model.Object(`{"pin":1234}`)
	last.WorkflowDefinition.MaskedFields = []string{"pin"}
	top.IdempotencyKey, top.Input = "once", model.Object(`{"large":"`+strings.Repeat("x", 100_000)+`"}`)
	top.WorkflowDefinition.Tasks = append(top.WorkflowDefinition.Tasks, &model.WorkflowTask{Name: "w", TaskReferenceName: "w", Type: model.TypeAwaitWorkflow})
	for _, run := range runs {
		run.WorkflowDefinition.RateLimitConfig = &model.RateLimitConfig{ConcurrentExecLimit: 1}
	}

	note, err := one.SaveImportNote(t.Context(), top.WorkflowID, model.ImportNote{})
	must(t, err)
	if _, err := other.ImportRuns(t.Context(), model.RunImport{Runs: runs}); !errors.Is(err, client.ErrConflict) {
		t.Fatalf("an import under an old note: %v", err)
	}
	_, err = one.ImportRuns(t.Context(), model.RunImport{Runs: runs, NoteVersion: note.Version})
	must(t, err)
	if _, err := other.ImportRuns(t.Context(), model.RunImport{Runs: runs, NoteVersion: note.Version + 1}); !errors.Is(err, client.ErrConflict) {
		t.Fatalf("a second import: %v", err)
	}

	waiting := other.task(t, top.WorkflowID, "w", model.TaskScheduled)
	equal(t, "tasks of a type that stays a worker's", len(other.poll(t, waiting.TaskType, "")), 1)
	sub, err := other.Task(t.Context(), named(top, "sub__2").TaskID)
	must(t, err)
	equal(t, "the child's output in its parent", string(sub.OutputData), fmt.Sprintf(`{"subWorkflowId":%q,"pin":"***"}`, last.WorkflowID))
	equal(t, "the input", string(other.run(t, top.WorkflowID).Input), string(top.Input))
	other.register(t, "order", work("a", ""), "")
	equal(t, "a repeated start", other.start(t, "order", `, "idempotencyKey": "once", "idempotencyStrategy": "RETURN_EXISTING"`), top.WorkflowID)
}

func TestAJoinThatFailedDuringAPauseWaitsForTheRetry(t *testing.T) {
	t.Parallel()
	from := standIn(t)
	to, _ := newAttacca(t)
	from.register(t, "w", fork("f", `"a"`, op("SIMPLE", "a", defined("a", retried))), "")
	run := from.run(t, from.start(t, "w", ""))
	named(run, "a").Status, named(run, "f_join").Status = model.TaskFailed, model.TaskFailed
	_, err := to.ImportRuns(t.Context(), model.RunImport{Runs: []*model.Workflow{run}})
	must(t, err)
	to.expect(t, run.WorkflowID, "RUNNING f:COMPLETED a:FAILED f_join:IN_PROGRESS a:SCHEDULED")
}

func TestAWaitKeepsConductorsTimeZone(t *testing.T) {
	t.Parallel()
	from := standIn(t)
	to, clock := newAttacca(t)
	from.register(t, "w", op("WAIT", "w", input(`"until": "`+time.Now().Add(24*time.Hour).Format("2006-01-02 15:04")+`"`)), "")
	run := from.run(t, from.start(t, "w", ""))
	run.Tasks[0].CallbackAfterSeconds += 5*3600 + 1800
	_, err := to.ImportRuns(t.Context(), model.RunImport{Runs: []*model.Workflow{run}})
	must(t, err)
	clock.Advance(29 * time.Hour)
	must(t, to.Pause(t.Context(), run.WorkflowID)) // a conflict, had it ended
	clock.Advance(31 * time.Minute)
	to.expect(t, run.WorkflowID, "PAUSED w:COMPLETED")
}

func TestANamespaceWithQuotas(t *testing.T) {
	t.Parallel()
	from := standIn(t)
	root, _ := newAttacca(t)
	root.call(t, http.MethodPost, "namespaces", `{"name": "team", "maxOpenRuns": 3, "startsPerSecond": 1}`)
	to := at(t, root.url+"/ns/team")
	from.register(t, "w", op("HUMAN", "h", ""), "")
	for range 5 {
		from.start(t, "w", "")
	}
	moved := 0
	for id, outcome := range importRuns(t, from, to, "--move") {
		if outcome.Result == movein.Moved {
			moved++
			task := to.task(t, id, "h", model.TaskInProgress)
			if _, err := root.Task(t.Context(), task.TaskID); !errors.Is(err, client.ErrNotFound) {
				t.Errorf("another namespace has the task: %v", err)
			}
			continue
		}
		wantOutcome(t, outcome, movein.Left, "maxOpenRuns")
		from.expect(t, id, "RUNNING h:IN_PROGRESS")
	}
	equal(t, "runs moved", moved, 3)

	stdout, stderr, code := attacca(t.Context(), "import", "--runs", "--move", "--from", from.url, "--server", to.url)
	if code != cli.ExitFailure || !strings.Contains(stdout, "0 moved, 3 moved earlier, 2 left\n") || !strings.Contains(stderr, "2 runs did not move") {
		t.Errorf("a second pass exits with %d:\n%s%s", code, stdout, stderr)
	}
}

func TestAnAnswerThatIsRefusedHereFailsTheImport(t *testing.T) {
	t.Parallel()
	from := standIn(t)
	to, _ := newAttacca(t)
	from.register(t, "w", list(op("HUMAN", "h", ""), work("b", "")), "")
	id := from.start(t, "w", "")
	move(t, from, to, "w", id)
	task := from.task(t, id, "h", model.TaskInProgress)
	from.answer(t, task, model.TaskCompleted, "{}")
	for _, status := range []int{http.StatusBadRequest, http.StatusForbidden} {
		refusing := relay(t, to.url, func(r *http.Request, body []byte, pass func(string, []byte) (int, []byte)) (int, []byte) {
			if r.Method == http.MethodPost && r.URL.Path == "/api/tasks" {
				return status, fmt.Appendf(nil, `{"status": %d, "message": "no"}`, status)
			}
			return pass(r.RequestURI, body)
		})
		stdout, stderr, code := attacca(t.Context(), "import", "--runs", "--move", "--from", from.url, "--server", refusing.url)
		if code != cli.ExitFailure || !strings.Contains(stdout, "cannot be passed on") || !strings.Contains(stderr, "may lack an answer") {
			t.Errorf("after a %d, import exits with %d:\n%s%s", status, code, stdout, stderr)
		}
	}
	to.answer(t, task, model.TaskCompleted, "{}")
	_, stderr, code := attacca(t.Context(), "import", "--runs", "--move", "--from", from.url, "--server", to.url)
	equal(t, "the exit code after "+stderr, code, 0)
}

func TestARefusedDefinitionHoldsUpOnlyItsOwnRuns(t *testing.T) {
	t.Parallel()
	from := standIn(t)
	to, _ := newAttacca(t)
	from.register(t, "plain", op("HUMAN", "h", ""), "")
	from.register(t, "odd", work("a", `"x": "@"`), "")
	from.register(t, "caller", list(op("HUMAN", "h", ""), op("SUB_WORKFLOW", "sub", `, "subWorkflowParam": {"name": "odd"}`)), "")
	plain, caller := from.start(t, "plain", ""), from.start(t, "caller", "")
	lenient := relay(t, from.url, func(r *http.Request, body []byte, pass func(string, []byte) (int, []byte)) (int, []byte) {
		status, reply := pass(r.RequestURI, body)
		return status, []byte(strings.ReplaceAll(string(reply), `"@"`, `"${nowhere.output}"`))
	})
	outcomes := importRuns(t, lenient, to, "--move")
	wantOutcome(t, outcomes[plain], movein.Moved, "^$")
	wantOutcome(t, outcomes[caller], movein.Left, "the workflow odd, whose definition cannot be copied")
}

func TestRunsOfAttaccaAreRefused(t *testing.T) {
	t.Parallel()
	from, _ := newAttacca(t)
	to, _ := newAttacca(t)
	from.register(t, "w", op("HUMAN", "h", ""), "")
	id := from.start(t, "w", "")
	wantOutcome(t, importRuns(t, from, to, "--move")[id], movein.Left, "from an Attacca server")
}

// BenchmarkMove moves runs that wait for a person after one step. Its source is the stand-in, so Conductor's own time is not in it.
func BenchmarkMove(b *testing.B) {
	from := standIn(b)
	to, _ := newAttacca(b)
	from.register(b, "w", list(op("NOOP", "a", ""), op("HUMAN", "h", ""), work("b", "")), "")
	var starts errgroup.Group
	starts.SetLimit(32)
	for range b.N {
		starts.Go(func() error {
			_, err := from.Start(b.Context(), "w", nil)
			return err
		})
	}
	must(b, starts.Wait())
	time.Sleep(2 * time.Second) // a run that has just moved on is given time to settle
	b.ResetTimer()
	outcomes := importRuns(b, from, to, "--move")
	b.StopTimer()
	equal(b, "runs", len(outcomes), b.N)
	for _, outcome := range outcomes {
		wantOutcome(b, outcome, movein.Moved, "^$")
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "runs/s")
}
