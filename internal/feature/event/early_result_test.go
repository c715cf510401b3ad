package event_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/feature/event"
	"github.com/attacca-engine/attacca/model"
)

const completeRef = `"taskRefName": "${ref}", "output": {"n": "${n}"}`

func results(run *model.Workflow) string {
	var parts []string
	for _, task := range run.Tasks {
		parts = append(parts, task.ReferenceTaskName+"="+member(task.OutputData, "n"))
	}
	return strings.Join(parts, " ")
}

func TestEachPassTakesOneHeldResult(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	n.define("target", tasks(wait("gate"), loop(3, wait("w"))))
	n.on("h", "e", "", action("complete_task", `"workflowId": "${run}", `+completeRef))
	id := n.start("target", "")
	for i, ref := range []string{"w__2", "w", "w", "w"} {
		must(t, n.deliver("e", fmt.Sprint(i), fmt.Sprintf(`{"run": %q, "ref": %q, "n": %d}`, id, ref, i)))
	}
	n.logs("0/h:HELD 1/h:HELD 2/h:HELD 3/h:HELD")
	n.replay(event.Filter{Event: "e"}, 0)
	n.complete(id, "gate")
	n.logs("0/h:COMPLETED 1/h:COMPLETED 2/h:COMPLETED 3/h:FAILED")
	equal(t, "results", results(n.run(id)), "gate=null loop=null w__1=1 w__2=0 w__3=2")
}

func TestSeveralRunsHoldOneAction(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	n.define("target", tasks(wait("gate"), wait("w")))
	n.define("other", tasks(wait("gate")))
	n.on("h", "e", "", action("complete_task", `"correlationId": "key", `+completeRef))
	first, second := n.start("target", "key"), n.start("target", "key")
	n.start("other", "key")
	must(t, n.deliver("e", "m", `{"ref": "w", "n": 1}`))
	n.complete(first, "gate")
	equal(t, "results", results(n.run(first)), "gate=null w=1")
	n.logs("m/h:HELD")
	must(t, n.engine.Terminate(t.Context(), second, "", false))
	n.logs("m/h:FAILED")

	third := n.start("target", "key")
	n.replay(event.Filter{Status: model.EventFailed}, 1)
	n.logs("m/h:HELD")
	n.complete(third, "gate")
	n.logs("m/h:COMPLETED")
}

func TestASettlementMayOvertakeItsEntry(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	n.define("target", tasks(wait("gate"), wait("w")))
	n.on("h", "e", "", action("complete_task", `"correlationId": "key", `+completeRef))
	id := n.start("target", "key")
	n.failLog()
	equal(t, "failed", n.deliver("e", "m", `{"ref": "w"}`) != nil, true)
	n.complete(id, "gate")
	must(t, n.deliver("e", "m", `{"ref": "w"}`))
	n.logs("m/h:COMPLETED")
}

func TestAFailedRunKeepsItsHeldResultsForARetry(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	n.define("target", tasks(wait("w")))
	n.on("fail", "declined", "", action("fail_task", `"workflowId": "${run}", `+completeRef))
	n.on("pass", "paid", "", action("complete_task", `"workflowId": "${run}", `+completeRef))
	id := n.start("target", "")
	must(t, n.deliver("declined", "1", fmt.Sprintf(`{"run": %q, "ref": "w", "n": 1}`, id)))
	must(t, n.deliver("paid", "2", fmt.Sprintf(`{"run": %q, "ref": "w", "n": 2}`, id)))
	n.logs("1/fail:COMPLETED 2/pass:HELD")
	must(t, n.engine.Retry(t.Context(), id, false))
	n.logs("1/fail:COMPLETED 2/pass:COMPLETED")
	equal(t, "results", results(n.run(id)), "w=1 w=2")
}
