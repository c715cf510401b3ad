package decider

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/render"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

// keys lists the attempts of worker tasks, each with a letter for its idempotency key.
func (p *player) keys() string {
	var keys, words []string
	for _, n := range slices.Sorted(maps.Keys(p.tasks)) {
		if t := p.tasks[n]; New(p.run, p, Conditions{}).node(t).Kind == model.TypeSimple {
			if !slices.Contains(keys, render.IdempotencyKey(t)) {
				keys = append(keys, render.IdempotencyKey(t))
			}
			words = append(words, fmt.Sprintf("%s=%c", t.Name(), 'A'+slices.Index(keys, render.IdempotencyKey(t))))
		}
	}
	return strings.Join(words, " ")
}

func TestUndoingABatchCostsTheSameHoweverManyThereAre(t *testing.T) {
	costs := func(items int) (perBatch [3]int, widest int) {
		p := &player{memory: newMemory(t)}
		p.play(`define {name: w, tasks: [{ref: each, type: FOR_EACH, inputParameters: {items: "${workflow.input.all}", maxConcurrency: 2},
  loopOver: [{ref: s, compensate: {ref: u, inputParameters: {n: "${s.output.n}"}}}]}, {ref: pay, retryCount: 0}]}`)
		p.play("start {all: [" + strings.Repeat("1, ", items-1) + "1]}")
		for batch := range items {
			p.cost(fmt.Sprint("s__", batch+1))
		}
		p.steps, p.widest = 40, 0
		for p.play("fail pay"); p.run.Busy(); {
			p.play("continue")
		}
		p.cost(fmt.Sprint("u__", items))
		return p.cost(fmt.Sprint("u__", items-1)), p.widest
	}
	few, _ := costs(30)
	many, widest := costs(300)
	if few != many || widest > 40 {
		t.Errorf("attempts read, attempts and blobs written: %v with few batches, but %v with many, of which %d were read at once", few, many, widest)
	}
}

func TestAChildThatHadNothingToUndoIsUndoneOnceARetryHasGivenItSomething(t *testing.T) {
	p := &player{memory: newMemory(t)}
	undo := func() {
		p.do(&ApplyOrder{Order: &state.Order{Stamp: p.run.Stamp + 1, Undo: &state.UndoOrder{Ended: true}}})
	}
	p.play(`define {name: w, compensateOnFailure: false, tasks: [{ref: a, retryCount: 0, compensate: {ref: u}}]}`)
	p.play("start")
	p.play("fail a")
	undo()
	p.play("retry")
	p.play("complete a")
	undo()
	if undoing := p.named("u"); undoing.Undoes != p.named("a").N {
		t.Errorf("u undoes attempt %d", undoing.Undoes)
	}
}

func TestARunWithNothingToUndoStoresNothingForIt(t *testing.T) {
	p := &player{memory: newMemory(t)}
	p.play(`define {name: w, tasks: [{ref: a}, {ref: b, retryCount: 0}, {ref: c, compensate: {ref: u}}]}`)
	p.play("start")
	p.play("complete a")
	p.play("fail b")
	if p.run.Status != model.WorkflowFailed || p.run.Undo.Round != 0 || len(p.items)+len(p.tags)+p.itemsRead != 0 {
		t.Errorf("the run is %s with %+v, %d items and %d tags, after %d reads of items", p.run.Status, p.run.Undo, len(p.items), len(p.tags), p.itemsRead)
	}
}

// reportUndoable completes a child that has something to undo.
func (p *player) reportUndoable(name string) {
	t := p.named(name)
	p.do(&ApplyReport{Report: &state.Report{To: t.Address(), LaunchID: t.Child.ID, ID: t.Child.ID, Key: 1, Revision: 1, Status: model.WorkflowCompleted, Undoable: true}})
}

func TestAWindDownEndsThoughAChildsNamespaceIsDeletedWhileItUndoes(t *testing.T) {
	p := &player{memory: newMemory(t)}
	p.play(`define {name: w, tasks: [{ref: sub, type: SUB_WORKFLOW, subWorkflowParam: {name: c, namespace: other}}, {ref: pay, retryCount: 0}]}`)
	p.play("start")
	p.reportUndoable("sub")
	p.play("fail pay")
	var ask *state.Order
	for _, wait := range []int64{firstAskMillis, 2 * firstAskMillis} {
		if p.run.Due != p.now+wait {
			t.Fatalf("the run is due in %d ms, not %d", p.run.Due-p.now, wait)
		}
		p.now += wait
		sent := must(p.apply(Check{})).Sent
		if len(sent) != 1 || sent[0].Message.Namespace != "other" || !sent[0].Message.Order.Ask {
			t.Fatalf("it sent %+v", sent)
		}
		ask = sent[0].Message.Order
	}
	p.do(&ApplyReport{Report: LossReport(ask, "other").Report})
	if p.run.Status != model.WorkflowFailed || p.run.Undo.Status != model.CompensationFailed || p.run.Due != 0 || len(p.items) != 0 {
		t.Errorf("the run is %s with %+v and the items %v", p.run.Status, p.run.Undo, p.items)
	}
}

func TestAWindDownWaitsForACallThatAFailedBatchHasCancelled(t *testing.T) {
	p := &player{memory: newMemory(t)}
	p.play(`define {name: w, tasks: [{ref: each, type: FOR_EACH, inputParameters: {items: [1], toleratedFailures: 1}, loopOver: [
  {ref: fork, type: FORK_JOIN, forkTasks: [[{ref: check, retryCount: 0}],
    [{ref: hold, type: HTTP, inputParameters: {uri: "http://stock.test"}, compensate: {ref: release, inputParameters: {id: "${hold.output.id}"}}}]]},
  {ref: join, type: JOIN, joinOn: [hold, check]}]}, {ref: pay, retryCount: 0}]}`)
	p.play("start")
	p.play("claim hold__1")
	claim := p.named("hold__1")
	p.play("fail check__1")
	if log := p.play("fail pay"); strings.Contains(log, "release") || p.run.Due != p.now+CallLeaseMillis {
		t.Fatalf("the run is due in %d ms, after:\n%s", p.run.Due-p.now, log)
	}
	if log := p.do(&Called{Claim: claim, Output: p.object("{id: 7}")}); log != "release__1 SCHEDULED {\"id\":7}\n" {
		t.Errorf("the outcome led to:\n%s", log)
	}
}

// terminatedWhileHeld terminates a run whose tasks a, b and c are in workers' hands, with so many steps to a decision.
func terminatedWhileHeld(t *testing.T, steps int) *player {
	p := &player{memory: newMemory(t)}
	p.play(`taskdef {name: c, responseTimeoutSeconds: 60, timeoutSeconds: 0}`)
	p.play(`define {name: w, tasks: [{ref: fork, type: FORK_JOIN, forkTasks: [[{ref: a}], [{ref: b}],
  [{ref: c, compensate: {ref: release, inputParameters: {id: "${c.output.id}"}}}]]}, {ref: join, type: JOIN, joinOn: [a, b, c]}]}`)
	p.play("start")
	for _, name := range []string{"a", "b", "c"} {
		p.play("claim " + name)
	}
	p.steps = steps
	p.play("terminate")
	return p
}

func TestCompensatingATerminatedRunWaitsForWhatWorkersHold(t *testing.T) {
	for name, c := range map[string]struct {
		steps        int
		before       []string
		last, wanted string
	}{
		"an answer":                        {100, []string{"compensate"}, "complete c {id: 7}", `{"id":7}`},
		"an earlier answer":                {100, []string{"complete c {id: 7}"}, "compensate", `{"id":7}`},
		"silence":                          {100, []string{"compensate", "after 59s"}, "after 1s", `{"id":null}`},
		"compensate before c is cancelled": {1, []string{"compensate", "continue", "continue", "continue", "continue"}, "complete c {id: 7}", `{"id":7}`},
		"an answer before c is cancelled":  {1, []string{"complete c {id: 7}"}, "compensate", `{"id":7}`},
		"silence since before a retry":     {100, []string{"retry", "terminate", "compensate"}, "after 60s", `{"id":null}`},
	} {
		t.Run(name, func(t *testing.T) {
			p := terminatedWhileHeld(t, c.steps)
			for _, command := range c.before {
				if log := p.play(command); strings.Contains(log, "release") || strings.Contains(log, "refused") {
					t.Fatalf("%s led to:\n%s", command, log)
				}
			}
			p.steps = 100
			if log := p.play(c.last); !strings.Contains(log, "release SCHEDULED "+c.wanted) {
				t.Errorf("%s led to:\n%s", c.last, log)
			}
		})
	}
}

func TestKeepLastNSparesThePassesOfAChildWithSomethingToUndo(t *testing.T) {
	p := &player{memory: newMemory(t)}
	p.play(`define {name: w, tasks: [{ref: outer, type: DO_WHILE, inputParameters: {_items: [1, 2, 3, 4], keepLastN: 1}, loopOver: [
  {ref: inner, type: DO_WHILE, inputParameters: {_items: [1, 2], keepLastN: 1}, loopOver: [{ref: sub, type: SUB_WORKFLOW, subWorkflowParam: {name: c}}]}]},
  {ref: pay, retryCount: 0}]}`)
	p.play("start")
	for pass := range 8 {
		if name := fmt.Sprintf("sub__%d__%d", pass/2+1, pass%2+1); name == "sub__2__1" {
			p.reportUndoable(name)
		} else {
			p.play("child " + name + " COMPLETED")
		}
	}
	if log := p.play("fail pay"); strings.Count(log, "is being undone") != 1 || p.named("sub__2__1").UndoRound != 1 {
		t.Errorf("the failure led to:\n%s", log)
	}
	if outer, last := p.named("outer").Loop.Dropped, p.named("inner__4").Loop.Dropped; outer != 1 || last != 1 {
		t.Errorf("the outer loop has dropped %d passes and the last inner one %d, want 1 each", outer, last)
	}
}

func TestASubWorkflowsCompensateWaitsForWhatItsChildsWorkersHold(t *testing.T) {
	started := func() *player {
		p := &player{memory: newMemory(t)}
		p.play(`define {name: w, tasks: [{ref: fork, type: FORK_JOIN, forkTasks: [[{ref: pay, retryCount: 0}],
  [{ref: sub, type: SUB_WORKFLOW, subWorkflowParam: {name: c}, compensate: {ref: release}}]]}, {ref: join, type: JOIN, joinOn: [pay, sub]}]}`)
		p.play("start")
		p.play("child sub RUNNING")
		return p
	}
	p := started()
	sent := must(p.apply(&Update{N: p.named("pay").N, Result: &model.TaskResult{Status: model.TaskFailed}})).Sent
	if len(sent) != 1 || !sent[0].Message.Order.Undo.AllHeld {
		t.Errorf("the wind-down sent %+v", sent)
	}
	p = started()
	if log := p.play("terminate") + p.play("after 100s") + p.play("compensate") + p.play("after 199s"); strings.Contains(log, "release") {
		t.Fatalf("it did not wait:\n%s", log)
	}
	if log := p.play("after 1s"); !strings.Contains(log, "release SCHEDULED") {
		t.Errorf("the grace's end led to:\n%s", log)
	}
}

func TestACompensateWaitsForTheChildThatAFailedBatchHasCancelled(t *testing.T) {
	p := played(t, `define {name: w, tasks: [{ref: each, type: FOR_EACH, inputParameters: {items: [1, 2], maxConcurrency: 2, failFast: true},
		loopOver: [{ref: sub, type: SUB_WORKFLOW, retryCount: 0, subWorkflowParam: {name: c}, compensate: {name: undo, taskReferenceName: undo}}]}]}`,
		"start", "child sub__1 RUNNING", "child sub__2 RUNNING")
	sub := p.named("sub__1")
	failure := &state.Report{To: sub.Address(), LaunchID: sub.Child.ID, ID: sub.Child.ID, Key: 1, Revision: 2, Status: model.WorkflowFailed}
	sent := must(p.apply(&ApplyReport{Report: failure})).Sent
	if len(sent) != 1 || !sent[0].Message.Order.Undo.AllHeld || !sent[0].Message.Order.Undo.Awaited || p.run.Undo.Phase != state.Stopping {
		t.Fatalf("the run sent %+v, and its phase is %q", sent, p.run.Undo.Phase)
	}
	if log := p.play(fmt.Sprint("child sub__2 TERMINATED generation=0 stamp=", sent[0].Message.Order.Stamp)); !strings.Contains(log, "undo__2") {
		t.Errorf("the child's end led to %s", log)
	}
}

func TestACompensateDoesNotWaitForACancelledChildWhoseFirstReportIsItsEnd(t *testing.T) {
	p := played(t, `define {name: w, tasks: [{ref: each, type: FOR_EACH, inputParameters: {items: [1, 2], maxConcurrency: 2, failFast: true},
		loopOver: [{ref: sub, type: SUB_WORKFLOW, retryCount: 0, subWorkflowParam: {name: c}, compensate: {name: undo, taskReferenceName: undo}}]}]}`,
		"start", "child sub__1 FAILED")
	if log := p.play("child sub__2 COMPLETED"); !strings.Contains(log, "undo__2") {
		t.Errorf("the child's end led to %s", log)
	}
}

func TestAChildThatOnlyWaitsForItsWorkersObeysARetry(t *testing.T) {
	p := played(t, "define {name: w, tasks: [{ref: a}, {ref: b}]}", "start", "claim a")
	p.do(&ApplyOrder{Order: &state.Order{Stamp: 1, Undo: &state.UndoOrder{Ended: true, Awaited: true, AllHeld: true, GraceMillis: defaultGraceMillis}}})
	if !p.run.Undo.Active() {
		t.Fatal("the child does not wind down")
	}
	if log := p.play("obey") + p.play("complete a {}") + p.play("complete b {}"); p.run.Status != model.WorkflowCompleted {
		t.Errorf("the retry led to:\n%s", log)
	}
}
