package event_test

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/feature/event"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

const appendN = `"appendArray": true, "variables": {"seen": ["${n}"]}`

func member(object model.Object, key string) string {
	value, _ := jsonv.Member(jsonv.NewDoc(object), key)
	return string(jsonv.Encode(value))
}

func TestRacingDeliveriesTakeEffectOnce(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	n.define("child", tasks(wait("w")))
	n.define("target", tasks(loop(9, wait("w"))))
	id := n.start("target", "key")
	n.on("h", "e", "",
		action("start_workflow", `"name": "child"`),
		action("update_workflow_variables", `"workflowId": "${run}", `+appendN),
		action("update_workflow_variables", `"correlationId": "key", `+appendN),
		action("complete_task", `"workflowId": "${run}", "taskRefName": "w"`),
		action("complete_task", `"correlationId": "key", "taskRefName": "w"`))
	var racers sync.WaitGroup
	for range 8 {
		racers.Go(func() { equal(t, "error", n.deliver("e", "m", `{"n": 1, "run": "`+id+`"}`), nil) })
	}
	racers.Wait()
	n.logs(strings.TrimSpace(strings.Repeat("m/h:COMPLETED ", 5)))
	equal(t, "runs started", len(n.runs("child")), 1)
	equal(t, "variables", string(n.run(id).Variables), `{"seen":[1,1]}`)
	equal(t, "the loop and its passes", len(n.run(id).Tasks), 4)
}

func TestAnOutageMakesTheMessageComeAgain(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	n.define("target", tasks(wait("w")))
	ids := []string{n.start("target", "key"), n.start("target", "key")}
	n.on("h", "e", "", action("complete_task", `"correlationId": "key", "taskRefName": "w"`))
	n.failLog()
	equal(t, "unavailable", errors.Is(n.deliver("e", "m", `{}`), fault.ErrUnavailable), true)
	equal(t, "status", n.run(ids[1]).Status, model.WorkflowCompleted)
	n.logs("")

	must(t, n.deliver("e", "m", `{}`)) // no run is open by now, yet the action did not fail
	n.logs("m/h:COMPLETED")
	equal(t, "output", string(n.entries(event.Filter{})[0].Output), fmt.Sprintf(`{"workflowIds":[%q,%q],"workflowCount":2}`, ids[0], ids[1]))
}

func TestPermanentErrorsAreLogged(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	n.define("target", tasks(wait("done"), wait("open")))
	id := n.start("target", "key")
	n.complete(id, "done")
	run := fmt.Sprintf(`"workflowId": %q, `, id)
	for given, want := range map[string]string{
		`{}`:                        "has no type",
		`{"action": "fail_task"}`:   "has no details",
		`{"action": "start_agent"}`: "has no details",

		action("start_workflow", `"name": "missing"`):                                   "No such workflow",
		action("start_workflow", `"name": "target", "correlationId": "${nul}"`):         "NUL",
		action("complete_task", `"taskId": "nonsense"`):                                 "no such task: nonsense",
		action("complete_task", `"taskId": "`+n.run(id).Tasks[0].TaskID+`"`):            "already ended",
		action("complete_task", `"workflowId": "${absent}", "taskRefName": "open"`):     "no target",
		action("complete_task", `"workflowId": "${nul}", "taskRefName": "open"`):        "no such workflow",
		action("complete_task", run+`"taskRefName": "${absent}"`):                       "no target",
		action("complete_task", run+`"taskRefName": "${nul}"`):                          "no such task",
		action("complete_task", run+`"taskRefName": "done"`):                            "already ended",
		action("complete_task", `"correlationId": "key", "taskRefName": "other"`):       "no such task",
		action("terminate_workflow", `"correlationId": "${nul}"`):                       "no open run",
		action("terminate_workflow", `"correlationId": "key", "workflowName": "other"`): "no open run of other",
		action("terminate_workflow", `"correlationId": "key", "workflowName": "${no}"`): "no target",
	} {
		n.on("h", "e", "", given, action("update_workflow_variables", run+appendN))
		must(t, n.deliver("e", given, `{"nul": "a\u0000b"}`))
		failures := n.entries(event.Filter{MessageID: given, Status: model.EventFailed})
		if len(failures) != 1 || !strings.Contains(failures[0].Reason, want) {
			t.Errorf("%s: got %+v; want one failure with %q", given, failures, want)
		}
		equal(t, "the next action after "+given, len(n.entries(event.Filter{MessageID: given, Status: model.EventCompleted})), 1)
	}
	equal(t, "status", n.run(id).Status, model.WorkflowRunning)
}

func TestStartTakesEveryField(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	n.define("child", tasks(wait("w")))
	n.on("h", "e", "", action("start_workflow", `"name": "child", "priority": 7, "correlationId": "${order}", "taskToDomain": {"*": "${zone}", "x": "${no}"},
		"idempotencyKey": "order-${order}", "idempotencyStrategy": "RETURN_EXISTING", "input": {"big": "${big}"}`))
	for _, id := range []string{"m1", "m2"} {
		must(t, n.deliver("e", id, `{"order": 41, "zone": "eu", "big": 12345678901234567890, "taskToDomain": {"y": "sent"}}`))
	}
	n.logs("m1/h:COMPLETED m2/h:COMPLETED")
	n.on("h", "e", "", action("start_workflow", `"name": "inline", "workflowDef": {"name": "inline", `+tasks(wait("w"))+`}`))
	must(t, n.deliver("e", "m3", `{"taskToDomain": {"y": "sent", "z": 5}}`))

	var got []string
	for _, run := range append(n.runs("child"), n.runs("inline")...) {
		got = append(got, fmt.Sprintln(run.Priority, model.Value(run.CorrelationID), run.TaskToDomain, member(run.Input, "big")))
	}
	equal(t, "runs", strings.Join(got, ""), "7 41 map[*:eu] 12345678901234567890\n0  map[y:sent] null\n")
}

func TestAConditionHurtsOnlyItsOwnHandler(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	n.define("child", tasks(wait("w")))
	for name, condition := range map[string]string{"a": "while (true) {}", "b": "$.no.such", "c": "$.list[0].body.ok", "d": "'yes'"} {
		n.on(name, "e", condition, action("start_workflow", `"name": "child"`))
	}
	go func() {
		_, _ = n.Publish(t.Context(), decode[model.PublishRequest](t, `{"event": "e", "id": "m", "payload": {"list": [{"body": "{\"ok\": 1}"}]}}`))
	}()
	n.eventually("1", func() string { return fmt.Sprint(len(n.runs("child"))) })
	equal(t, "entries of the endless condition so far", len(n.entries(event.Filter{Handler: "a"})), 0)
	n.eventually("FAILED SKIPPED", func() string {
		var statuses []string
		for _, entry := range append(n.entries(event.Filter{Handler: "b"}), n.entries(event.Filter{Handler: "d"})...) {
			statuses = append(statuses, string(entry.Status))
		}
		return strings.Join(statuses, " ")
	})
}

func TestOneRunsEventsKeepTheirOrder(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	n.define("target", tasks(wait("w")))
	n.define("sender", tasks(loop(12, emit("tell", "conductor:tell", `"n": "${loop.output.iteration}"`))))
	n.on("h", "conductor:sender:tell", "", action("update_workflow_variables", `"correlationId": "key", `+appendN))
	id := n.start("target", "key")
	n.failLog()
	n.start("sender", "")
	n.eventually(`{"seen":[1,2,3,4,5,6,7,8,9,10,11,12]}`, func() string { return string(n.run(id).Variables) })
}

// BenchmarkRoundTrip has 64 runs at a time each start another by an event, and wait for that one's event.
func BenchmarkRoundTrip(b *testing.B) {
	n := newNode(b, event.Options{})
	n.define("a", tasks(emit("ask", "conductor", ""), wait("answer")))
	n.define("b", tasks(emit("reply", "conductor", `"to": "${workflow.input.from}"`)))
	n.on("start", "conductor:a:ask", "", action("start_workflow", `"name": "b", "input": {"from": "${workflowInstanceId}"}`))
	n.on("answer", "conductor:b:reply", "", action("complete_task", `"workflowId": "${to}", "taskRefName": "answer"`))
	b.ReportAllocs()
	b.SetParallelism(max(64/runtime.GOMAXPROCS(0), 1))
	b.RunParallel(func(trips *testing.PB) {
		for trips.Next() {
			for id := n.start("a", ""); ; time.Sleep(10 * time.Millisecond) {
				if run, err := n.engine.Runs.Header(b.Context(), id); err != nil || run.Status.Terminal() {
					equal(b, "error", err, nil)
					break
				}
			}
		}
	})
}
