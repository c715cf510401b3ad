package event_test

import (
	"errors"
	"strings"
	"sync"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/feature/event"
	"github.com/attacca-engine/attacca/model"
)

const signalWithStart = `"correlationId": "${key}", "name": "item", "start": {"name": "cart"}`

func pull(batchSize string) string {
	return `{"name": "pull", "taskReferenceName": "pull", "type": "PULL_WORKFLOW_MESSAGES", "inputParameters": {"batchSize": ` + batchSize + `}}`
}

func TestRacingDeliveriesSendEachSignalOnce(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	n.define("cart", tasks(wait("checkout"), pull("100")))
	n.on("add", "e", "", action("signal_workflow", signalWithStart))
	var racers sync.WaitGroup
	for _, id := range strings.Fields(strings.Repeat("a b c ", 5)) {
		racers.Go(func() {
			if err := n.deliver("e", id, `{"key": "li"}`); err != nil {
				t.Error(err)
			}
		})
	}
	racers.Wait()
	n.logs("a/add:COMPLETED b/add:COMPLETED c/add:COMPLETED")
	runs := n.runs("cart")
	equal(t, "runs", len(runs), 1)
	n.complete(runs[0].WorkflowID, "checkout")
	equal(t, "signals", decode[model.PulledMessages](t, string(n.run(runs[0].WorkflowID).Output)).Count, 3)
}

func TestARedeliveredSignalStartsNoRunAfterItsFirstHasEnded(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	n.define("cart", tasks(pull("1")))
	n.on("add", "e", "", action("signal_workflow", signalWithStart))
	n.failLog()
	equal(t, "the first try is cut short", errors.Is(n.deliver("e", "a", `{"key": "li"}`), fault.ErrUnavailable), true)
	equal(t, "the run", n.runs("cart")[0].Status, model.WorkflowCompleted)
	must(t, n.deliver("e", "a", `{"key": "li"}`))
	n.logs("a/add:COMPLETED")
	equal(t, "runs", len(n.runs("cart")), 1)
}
