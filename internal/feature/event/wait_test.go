package event_test

import (
	"fmt"
	"testing"

	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/feature/event"
	"github.com/attacca-engine/attacca/model"
)

func TestTheWaitQueueEndsOneTaskForEachMessage(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{WaitCompleted: "sqs:q"})
	n.define("flow", tasks(wait("a"), wait("b"), wait("c"), wait("d"), wait("e")))
	id, err := n.engine.Start(t.Context(), &model.StartWorkflowRequest{Name: "flow"})
	must(t, err)
	send := func(message, want, format string, values ...any) {
		t.Helper()
		must(t, n.receive(broker.Message{ID: message, Body: fmt.Appendf(nil, format, values...)}))
		equal(t, message, string(n.entries(event.Filter{MessageID: message})[0].Status), want)
	}
	external := func(rest string) string { return fmt.Sprintf(`{"workflowId":%q%s}`, id, rest) }

	for range 2 {
		send("first open", "COMPLETED", `{"externalId": %q, "paid": true}`, external(""))
	}
	equal(t, "tasks", len(n.runs("flow")[0].Tasks), 2)
	equal(t, "output", string(n.runs("flow")[0].Tasks[0].OutputData), fmt.Sprintf(`{"externalId":%q,"paid":true}`, external("")))
	send("early", "HELD", `{"externalId": %q}`, external(`,"taskRefName":"c"`))
	send("by id", "COMPLETED", `{"payload": {"externalId": %s}}`, external(`,"taskId":"`+n.runs("flow")[0].Tasks[1].TaskID+`"`))
	equal(t, "tasks", len(n.runs("flow")[0].Tasks), 4)

	must(t, n.receive(broker.Message{ID: "masked", Body: fmt.Appendf(nil, `{"externalId": %s, "pin": 1234}`, external("")), Masked: []string{"pin"}}))
	equal(t, "masked output", member(n.runs("flow")[0].Tasks[3].OutputData, "pin"), `"***"`)

	send("text", "FAILED", `hello`)
	send("no id", "FAILED", `{"externalId": "{}"}`)
	send("no run", "FAILED", `{"externalId": {"workflowId": "none"}}`)
	send("no task", "FAILED", `{"externalId": %q}`, external(`,"taskId":"none"`))
}
