package event_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/feature/event"
	"github.com/attacca-engine/attacca/model"
)

func TestReplayRunsOnlyWhatIsSelectedAndUndone(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	n.define("early", tasks(wait("w")))
	early, late := action("start_workflow", `"name": "early"`), action("start_workflow", `"name": "late"`)
	n.on("both", "e", "", early, late)
	n.on("picky", "e", "false", early)
	must(t, n.deliver("e", "m", `{}`))
	const before = "m/both:COMPLETED m/both:FAILED m/picky:SKIPPED"
	n.logs(before)
	_, err := n.Replay(t.Context(), event.Filter{})
	equal(t, "without a filter", errors.Is(err, fault.ErrInvalid), true)
	n.replay(event.Filter{Event: "e"}, 1)
	n.logs(before)

	n.on("both", "e", "", late, action("terminate_workflow", `"workflowId": "any"`))
	n.replay(event.Filter{Handler: "both"}, 0) // its position has gone to another kind of action
	n.on("both", "e", "", early, late)

	n.define("late", tasks(wait("w")))
	n.on("picky", "e", "true", early)
	must(t, n.deliver("other", "m", `{}`))
	n.replay(event.Filter{Handler: "both"}, 1)
	n.logs("m/:UNMATCHED m/both:COMPLETED m/both:COMPLETED m/picky:SKIPPED")
	n.replay(event.Filter{MessageID: "m"}, 1)
	n.logs("m/:UNMATCHED m/both:COMPLETED m/both:COMPLETED m/picky:COMPLETED")
	equal(t, "runs", fmt.Sprint(len(n.runs("early")), len(n.runs("late"))), "2 1")
}

func TestReplayCountsWhatBecameOfEachMessage(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	n.define("known", tasks(wait("w")))
	for _, name := range []string{"works", "fails", "skips", "unheard"} {
		must(t, n.deliver(name, "m", `{}`))
	}
	n.on("works", "works", "", action("start_workflow", `"name": "known"`))
	n.on("fails", "fails", "", action("start_workflow", `"name": "unknown"`))
	n.on("skips", "skips", "false", action("start_workflow", `"name": "known"`))
	reply, err := n.Replay(t.Context(), event.Filter{Status: model.EventUnmatched})
	must(t, err)
	equal(t, "the reply", *reply, model.ReplayReply{Replayed: 3, Failed: 1, Skipped: 1, Unhandled: 1})
}

func TestReplayGoesOldestFirstAcrossPages(t *testing.T) {
	t.Parallel()
	const count = 230
	n := newNode(t, event.Options{})
	n.define("target", tasks(wait("w")))
	id := n.start("target", "")
	var want []string
	for i := range count {
		must(t, n.deliver("e", fmt.Sprintf("%03d", i), fmt.Sprintf(`{"n": %d}`, i)))
		want = append(want, fmt.Sprint(i))
	}
	n.on("h", "e", "", action("update_workflow_variables", `"workflowId": "`+id+`", `+appendN))
	n.replay(event.Filter{Status: model.EventUnmatched}, count)
	equal(t, "variables", member(n.run(id).Variables, "seen"), "["+strings.Join(want, ",")+"]")
}

func TestTheLogMasksWhatTheSenderDoes(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	n.define("child", tasks(wait("w")))
	n.define("sender", `"maskedFields": ["pin"], `+tasks(emit("tell", "conductor", `"card": {"pin": 1234}`)))
	message := n.run(n.start("sender", "")).Tasks[0].TaskID
	n.logs(message + "/:UNMATCHED")
	n.on("h", "conductor:sender:tell", "", action("start_workflow", `"name": "child", "input": {"code": "${card.pin}"}`))
	n.replay(event.Filter{MessageID: message}, 1)
	equal(t, "logged", member(model.Object(n.entries(event.Filter{})[0].Payload), "card"), `{"pin":"***"}`)
	equal(t, "handled", member(n.runs("child")[0].Input, "code"), "1234")
}

func TestEveryLineOfAMessageMasksWhatItsEventMayStart(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	n.define("pay", `"maskedFields": ["pin"], `+tasks(wait("w")))
	n.on("skips", "e", "false", action("start_workflow", `"name": "pay"`))
	n.on("throws", "e", "throw 'bad ' + $.pin + $.text.pin", action("terminate_workflow", `"workflowId": "none"`))
	must(t, n.deliver("e", "m", `{"pin": "1234", "text": "{\"pin\": \"5678\"}", "other": "{\"a\": 1.50}"}`))
	n.logs("m/skips:SKIPPED m/throws:FAILED")
	for _, entry := range n.entries(event.Filter{}) {
		equal(t, entry.Handler, string(entry.Payload), `{"pin":"***","text":"{\"pin\":\"***\"}","other":"{\"a\": 1.50}"}`)
	}
	reason := n.entries(event.Filter{Handler: "throws"})[0].Reason
	equal(t, reason, strings.Contains(reason, "bad ******"), true)
	concerns, err := n.host.Concerns[0](t.Context(), nil)
	must(t, err)
	equal(t, "the concern's reason", concerns[0].Reason, reason)
}

func TestANoticeThatComesBackThroughABrokerGoesWithItsRun(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	n.define("flow", tasks(wait("w")))
	id := n.start("flow", "")
	must(t, n.deliver("sqs:ended", "msg_1", fmt.Sprintf(`{"workflowId": %q}`, id)))
	must(t, n.deliver("kafka:status", id+":msg_2", fmt.Sprintf(`{"payload": {"payload": {"workflowId": %q}}}`, id)))
	must(t, n.deliver("sqs:ended", "msg_3", `{"workflowId": "elsewhere"}`))
	must(t, n.engine.Remove(t.Context(), id, false))
	for message, want := range map[string]string{"msg_1": "", id + ":msg_2": "", "msg_3": `{"workflowId":"elsewhere"}`} {
		n.eventually(want, func() string {
			return strings.TrimSuffix(string(n.entries(event.Filter{MessageID: message})[0].Payload), "null")
		})
	}
}

func TestRetentionSparesWhatIsHeld(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{Retention: time.Millisecond})
	n.define("target", tasks(wait("gate"), wait("w")))
	n.on("h", "held", "", action("complete_task", `"correlationId": "key", "taskRefName": "w"`))
	id := n.start("target", "key")
	must(t, n.deliver("held", "1", `{}`))
	published := func() string {
		reply, err := n.Publish(t.Context(), &model.PublishRequest{Event: "other", ID: "2"})
		must(t, err)
		return fmt.Sprint("duplicate: ", reply.Duplicate)
	}
	published()
	n.eventually("duplicate: false", published)
	n.logs("1/h:HELD")
	n.complete(id, "gate")
	n.logs("")
}
