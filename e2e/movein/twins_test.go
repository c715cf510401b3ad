package movein

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/cli/movein"
	"github.com/attacca-engine/attacca/model"
)

// twin is a definition whose end does not depend on the order in which its tasks are answered.
type twin struct {
	name, tasks, output string
	// kid, if set, are the tasks of a registered workflow, whose name stands for @ in tasks.
	kid string
	// pruned is true if keepLastN deletes records, of which Conductor leaves some behind.
	pruned bool
	// notOnConductor is true if Conductor cannot run it, or ends it now one way and now another.
	notOnConductor bool
}

const retried = `"retryCount": 2, "retryDelaySeconds": 0`

var twins = []twin{
	{name: "sequence", output: `"v": "${workflow.variables.v}", "c": "${c.output}"`, tasks: list(
		work("a", `"n": "${workflow.input.n}", "big": 9007199254740993, "text": "<é&>"`),
		op("SET_VARIABLE", "set", input(`"v": "${a.output.got.n}"`)), op("HUMAN", "approve", ""),
		op("JSON_JQ_TRANSFORM", "jq", input(`"x": "${a.output.got.n}", "queryExpression": ".x + 1"`)), op("WAIT", "signal", ""),
		work("c", `"jq": "${jq.output.result}", "by": "${approve.output.by}", "v": "${workflow.variables.v}", "a": "${a.output.got}"`))},
	{name: "switches", output: `"x": "${x.output}"`, tasks: list(
		op("SWITCH", "outer", input(`"n": "${workflow.input.n}"`)+`, "evaluatorType": "value-param", "expression": "n", "decisionCases": {"1": [`+work("never", "")+`], "2": [`+list(
			work("a", ""),
			op("DECISION", "inner", input(`"k": "none"`)+`, "caseValueParam": "k", "decisionCases": {"k": [`+work("nor", "")+`]}, "defaultCase": [`+work("b", `"a": "${a.output.by}"`)+`]`))+`]}`),
		op("EXCLUSIVE_JOIN", "x", `, "joinOn": ["never", "b"]`),
		op("SWITCH", "empty", input(`"n": 0`)+`, "evaluatorType": "value-param", "expression": "n", "decisionCases": {"1": [`+work("neither", "")+`]}`),
		work("c", `"case": "${outer.output.selectedCase}"`))},
	{name: "forks", output: `"join": "${f_join.output}"`, tasks: list(
		fork("f", `"a2", "g_join"`, list(work("a1", ""), work("a2", `"a": "${a1.output.by}"`)), fork("g", `"b", "c"`, work("b", ""), op("HUMAN", "c", "")), work("unjoined", "")),
		work("after", `"join": "${f_join.output}"`))},
	{name: "retries", output: `"status": "${hopeless.status}", "tries": "${flaky.retryCount}"`, tasks: list(
		op("SIMPLE", "flaky", input(`"fails": 2`)+defined("flaky", retried)),
		op("SIMPLE", "hopeless", input(`"fails": 9`)+`, "optional": true`+defined("hopeless", `"retryCount": 1, "retryDelaySeconds": 0`)), work("after", ""))},
	{name: "retries in a fork", notOnConductor: true, output: `"join": "${f_join.output}"`, tasks: list(fork("f", `"flaky", "hopeless"`,
		op("SIMPLE", "flaky", input(`"fails": 1`)+defined("flaky", retried)),
		op("SIMPLE", "hopeless", input(`"fails": 9`)+`, "optional": true`+defined("hopeless", `"retryCount": 1, "retryDelaySeconds": 0`))), work("after", ""))},
	{name: "failure", tasks: list(
		op("SIMPLE", "tolerated", input(`"fails": 9`)+`, "permissive": true`+defined("tolerated", `"retryCount": 0`)), work("next", ""), work("last", ""))},
	{name: "loop", output: `"second": "${l.output.2.b}", "passes": "${l.output.iteration}"`, tasks: list(
		loop("l", 3, "", op("SIMPLE", "a", input(`"i": "${l.output.iteration}", "fails": "${workflow.variables.fails}"`)+defined("a", retried)),
			op("SET_VARIABLE", "set", input(`"fails": 1`)), work("b", `"a": "${a.output.got.i}"`)),
		work("after", `"b": "${b.output}"`))},
	{name: "operators in a loop", output: `"join": "${f_join.output}"`, tasks: loop("l", 2, "",
		op("SWITCH", "s", input(`"i": "${l.output.iteration}"`)+`, "evaluatorType": "value-param", "expression": "i", "decisionCases": {"1": [`+work("first", "")+`]}, "defaultCase": [`+work("later", "")+`]`),
		fork("f", `"a", "b"`, work("a", `"i": "${l.output.iteration}"`), op("WAIT", "b", "")))},
	{name: "items", output: `"last": "${a.output}"`, tasks: op("DO_WHILE", "l", `, "items": "${workflow.input.list}", "loopCondition": "true", "loopOver": [`+
		list(op("HUMAN", "h", ""), work("a", `"item": "${l.output.loopItem}", "index": "${l.output.loopIndex}"`))+`]`)},
	{name: "keepLastN", pruned: true, output: `"passes": "${l.output.iteration}"`, tasks: list(
		loop("l", 4, `"keepLastN": 2`, op("FORK_JOIN_DYNAMIC", "d", input(`"forkTaskName": "part", "forkTaskInputs": [{"i": "${l.output.iteration}"}]`)), op("JOIN", "j", "")),
		work("after", `"j": "${j.output}"`))},
	{name: "dynamic forks", output: `"first": "${j1.output}", "second": "${j2.output}"`, tasks: list(
		op("FORK_JOIN_DYNAMIC", "d1", input(`"forkTaskName": "part", "forkTaskInputs": "${workflow.input.list}"`)), op("JOIN", "j1", ""),
		op("FORK_JOIN_DYNAMIC", "d2", `, "dynamicForkTasksParam": "tasks", "dynamicForkTasksInputParamName": "inputs"`+input(
			`"tasks": [`+list(work("x", `"own": 1`), op("HUMAN", "y", ""))+`], "inputs": {"x": {"given": 2}, "y": {}}`)), op("JOIN", "j2", ""),
		op("FORK_JOIN_DYNAMIC", "d3", input(`"forkTaskName": "part", "forkTaskInputs": [{"z": 1}]`)), op("JOIN", "j3", ""),
		op("DYNAMIC", "named", `, "dynamicTaskNameParam": "type"`+input(`"type": "chosen"`)))},
	{name: "family", output: `"one": "${one.output.is}", "two": "${two.output.is}"`, tasks: list(
		child("one", `"n": 1`, list(work("a", `"n": "${workflow.input.n}"`), op("TERMINATE", "stop", input(`"terminationStatus": "COMPLETED", "workflowOutput": {"is": 1}`))), ""),
		child("two", `"n": "${one.output.is}"`, list(child("three", `"n": 3`, list(op("HUMAN", "h", ""), work("b", "")), ""), work("c", `"b": "${three.output.by}"`)),
			`, "outputParameters": {"is": "${c.output.got}"}`),
		work("after", ""))},
	{name: "a retried child in a loop", output: `"passes": "${l.output.iteration}"`, tasks: loop("l", 2, "",
		strings.TrimSuffix(child("sub", `"i": "${l.output.iteration}"`,
			loop("inner", 1, "", op("SIMPLE", "a", input(`"fails": "${workflow.input.i}"`)+defined("a", `"retryCount": 1, "retryDelaySeconds": 0`))), ""), "}")+
			`, "optional": true`+defined("sub", `"retryCount": 1, "retryDelaySeconds": 0`)+"}", work("b", ""))},
	{name: "registered children", output: `"sub": "${sub.status}"`, kid: op("SIMPLE", "a", input(`"all": "${workflow.input}", "fails": "${workflow.input.fails}"`)+defined("a", `"retryCount": 0`)),
		tasks: list(work("first", ""),
			op("SUB_WORKFLOW", "sub", input(`"fails": 1`)+`, "optional": true, "subWorkflowParam": {"name": "@"}`+defined("sub", retried)),
			op("FORK_JOIN_DYNAMIC", "d", input(`"forkTaskWorkflow": "@", "forkTaskInputs": "${workflow.input.list}"`)), op("JOIN", "j", ""))},
	{name: "nested loops", notOnConductor: true, output: `"all": "${outer.output}"`, tasks: loop("outer", 2, "",
		loop("inner", 2, "", work("a", `"i": "${outer.output.iteration}", "j": "${inner.output.iteration}"`)), work("b", ""))},
}

// player answers the tasks of one family, on whichever side that is, and remembers what it was asked.
type player struct {
	id    string
	asked []string
	// paused is true if its last answer came during a pause.
	paused bool
}

// next waits for a task to answer, and returns nil once the top run has ended.
func (p *player) next(t *testing.T, s *side) (next *model.Task) {
	t.Helper()
	harness.Eventually(t, func() error {
		runs := s.family(t, p.id)
		for _, run := range runs {
			for _, task := range run.Tasks {
				forWorker := task.TaskType != strings.ToUpper(task.TaskType)
				if !task.Status.Terminal() && (forWorker || task.TaskType == model.TypeHuman || task.TaskType == model.TypeWait) {
					next = task
					return nil
				}
			}
		}
		if runs[0].Status.Terminal() {
			return nil
		}
		return errors.New("it is stuck: " + brief(runs...))
	})
	return next
}

// answer fails a task as often as its input says, and then returns that input.
func (p *player) answer(t *testing.T, s *side, task *model.Task) {
	if task == nil {
		t.Fatalf("the run has ended early: %s", brief(s.family(t, p.id)...))
	}
	var asks struct{ Fails int }
	must(t, json.Unmarshal(task.InputData, &asks))
	status := model.TaskCompleted
	if task.RetryCount < asks.Fails {
		status = model.TaskFailed
	}
	p.asked = append(p.asked, fmt.Sprintf("%s #%d %s", task.ReferenceTaskName, task.RetryCount, canonical(t, task.InputData)))
	s.answer(t, task, status, fmt.Sprintf(`{"by": %q, "got": %s}`, task.ReferenceTaskName, canonical(t, task.InputData)))
}

// finish plays a family to its end, and tells all that was asked and how it ended.
func (p *player) finish(t *testing.T, s *side, withRecords bool) string {
	for task := p.next(t, s); task != nil; task = p.next(t, s) {
		p.answer(t, s, task)
	}
	story := slices.Clone(p.asked)
	for i, run := range s.family(t, p.id) {
		story = append(story, fmt.Sprintf("run %d %s %s", i, run.Status, canonical(t, run.Variables)))
		if run.Status == model.WorkflowCompleted {
			story = append(story, fmt.Sprintf("run %d gives %s", i, canonical(t, run.Output)))
		}
		for _, task := range run.Tasks {
			if withRecords {
				story = append(story, fmt.Sprintf("run %d has %s #%d %s", i, task.ReferenceTaskName, task.RetryCount, task.Status))
			}
		}
	}
	slices.Sort(story)
	return uuidPattern.ReplaceAllString(strings.Join(story, "\n"), "ID")
}

// canonical sorts the keys of objects, which Conductor keeps in no order.
func canonical(t *testing.T, object model.Object) string {
	decoder := json.NewDecoder(strings.NewReader(string(object)))
	decoder.UseNumber()
	var value any
	must(t, decoder.Decode(&value))
	data, err := json.Marshal(value)
	must(t, err)
	return string(data)
}

// playTwins finishes one run on Conductor. Its twins move after each number of answers, and must end as it did.
// Every second one is paused before its last answer, so that Conductor has not acted on that.
func playTwins(t *testing.T, from, to *side, w twin) {
	name := newName()
	if w.kid != "" {
		from.register(t, name+"_kid", w.kid, "")
	}
	from.register(t, name, strings.ReplaceAll(w.tasks, "@", name+"_kid"), `, "variables": {"fails": 0}, "outputParameters": {`+w.output+`}`)
	begin := func() *player {
		return &player{id: from.start(t, name, `, "input": {"n": 2, "list": [{"k": 1}, {"k": 2}]}`)}
	}
	reference := begin()
	want := reference.finish(t, from, !w.pruned)

	var players []*player
	var ids []string
	for stop := range 2 * len(reference.asked) {
		answers, paused := stop/2, stop%2 == 1
		if from.real && paused != (answers%2 == 1) { // it is slow, so it takes each kind in turn
			continue
		}
		p := begin()
		for range answers {
			p.answer(t, from, p.next(t, from))
		}
		p.paused = paused
		if task := p.next(t, from); paused {
			from.call(t, http.MethodPut, "workflow/"+p.id+"/pause", "")
			p.answer(t, from, task)
		}
		players, ids = append(players, p), append(ids, p.id)
	}
	wantOutcome(t, importRuns(t, from, to, "--workflow", name)[ids[0]], movein.Movable, "^$")
	move(t, from, to, name, ids...)

	for _, p := range players {
		originals := from.family(t, p.id)
		wantCopies(t, to, originals)
		if p.paused {
			equal(t, "a run that was paused", to.run(t, p.id).Status, model.WorkflowPaused)
			must(t, to.Resume(t.Context(), p.id))
		}
		equal(t, fmt.Sprintf("the twin that moved as %s", brief(originals...)), p.finish(t, to, !w.pruned), want)
		equal(t, "its original", from.run(t, p.id).Status, model.WorkflowPaused)
		equal(t, "the tasks of its original", len(from.run(t, p.id).Tasks), len(originals[0].Tasks))
	}
}

// wantCopies checks that each run and each open task answers to its id.
func wantCopies(t *testing.T, to *side, originals []*model.Workflow) {
	for _, original := range originals {
		run := to.run(t, original.WorkflowID)
		equal(t, "the parent", run.ParentWorkflowID+" "+run.ParentWorkflowTaskID, original.ParentWorkflowID+" "+original.ParentWorkflowTaskID)
		equal(t, "the start", run.CreateTime, original.CreateTime)
		for _, task := range original.Tasks {
			if !task.Status.Terminal() {
				copied, err := to.Task(t.Context(), task.TaskID)
				must(t, err)
				equal(t, "the copy of a task", copied.TaskID+copied.ReferenceTaskName+copied.RetriedTaskID, task.TaskID+task.ReferenceTaskName+task.RetriedTaskID)
			}
		}
	}
}
