package decider

import (
	"reflect"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

func TestAnAbortedStepLeavesNoWrite(t *testing.T) {
	p := &player{memory: newMemory(t)}
	p.play(`define {name: w, tasks: [{ref: fork, type: FORK_JOIN, forkTasks: [[{ref: a}], [{ref: b}], [{ref: c}], [{ref: d}], [{ref: e}]]},
  {ref: join, type: JOIN, joinOn: [a]}]}`)
	p.play("start")
	item := func(id, body string) state.RunItem {
		return state.RunItem{Kind: "k", ID: id, List: "x", Body: []byte(body)}
	}
	p.items[itemKey{"k", "stored"}] = item("stored", "")
	firstItems := state.RunItemSelect{Kind: "k", List: "x", Limit: 9}
	long := jsonv.NewObject("long", jsonv.Raw(`"`+strings.Repeat("x", 1<<20)+`"`))

	// writeEverything changes what is stored, changes what the decision has already written, and adds new things.
	writeEverything := func(d *Decision, subject *state.Task, blob int64) {
		subject.Reason = "changed"
		d.update(p.named("b"), &model.TaskResult{Status: model.TaskFailed, Logs: []model.TaskExecLog{{Log: "line"}}}, nil)
		d.attempts.delete(p.named("c"))
		d.succeed(d.attempts.edit(p.named("d")), nil)
		d.attempts.delete(p.named("e"))
		d.budget.bytes += budgetBytes // so that the input is stored in pieces
		if staged := d.stage("a", position{}); d.payloads.newInput(staged, long).Blob == 0 {
			t.Fatal("the input should be in pieces")
		}
		d.items.put(item("written", "changed"))
		d.items.drop("k", "written")
		d.items.put(item("new", ""))
		d.items.drop("k", "stored")
		d.items.find(firstItems)
		d.tags.drop("written")
		d.tags.put(state.Tag{Name: "new"})
		d.payloads.dropBlob(blob)
		d.payloads.addBlob([]byte("new"))
		d.inbox.consume("first", 1)
		d.send(&state.Message{Admit: true})
		d.end(ending{status: model.WorkflowTerminated})
	}
	decide := func(aborts bool) (seen []any) {
		d := New(p.run, p, Conditions{Now: p.now, WatchTasks: true})
		must(0, d.Apply(&Deliver{Signals: []*model.Signal{{Name: "first"}, {Name: "second"}}}))
		subject := d.attempts.edit(p.named("a"))
		d.attempts.edit(p.named("b")).WorkerID = "before"
		d.attempts.edit(p.named("c")).WorkerID = "before"
		d.items.put(item("written", "before"))
		d.tags.put(state.Tag{Name: "written"})
		blob := d.payloads.addBlob([]byte("before"))
		if aborts {
			if reason := d.atomically(subject, func() { writeEverything(d, subject, blob); abort("no") }); reason != "no" {
				t.Fatalf("the step ended with %q", reason)
			}
		}
		// What follows must not meet the step's leavings either.
		d.attempts.edit(p.named("d")).Output = state.Payload{Data: jsonv.Encode(long)}
		d.payloads.addBlob([]byte("after"))
		d.unstage()
		byRef := d.Select(state.Select{Refs: []string{"a", "b", "c", "d", "e"}})
		return []any{byRef, d.items.find(firstItems), d.agenda.queue, d.transitions, d.reportDue, len(d.payloads.pieced), must(d.Finish())}
	}
	want := decide(false)
	for i, got := range decide(true) {
		if !reflect.DeepEqual(got, want[i]) {
			t.Errorf("after an aborted step, the decision's %T differs", got)
		}
	}
}

func TestASavepointAllocatesNothing(t *testing.T) {
	p := &player{memory: newMemory(t)}
	p.play("define {name: w, tasks: [{ref: a}]}")
	p.play("start")
	d := New(p.run, p, Conditions{Now: p.now})
	a := d.attempts.edit(p.named("a"))
	if allocations := testing.AllocsPerRun(100, func() { d.step(a, func() { d.attempts.edit(a).PollCount++ }) }); allocations > 0 {
		t.Errorf("a step allocates %v times", allocations)
	}
}
