package event_test

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/feature/event"
	"github.com/attacca-engine/attacca/model"
)

// fakeBrokers has only sqs, and lets a test call what consumes a destination. Real brokers are tested in e2e/brokers.
type fakeBrokers struct {
	consumers sync.Map
	published sync.Map
}

func (f *fakeBrokers) Provider(name string) (broker.Provider, error) {
	if name != "sqs" {
		return nil, fault.Invalid("%s is not configured", name)
	}
	return f, nil
}

func (f *fakeBrokers) Close() {}

func (f *fakeBrokers) Publish(_ context.Context, destination string, message broker.Message) error {
	f.published.Store(destination, message)
	return nil
}

func (f *fakeBrokers) Consume(ctx context.Context, destination string, consumer broker.Consumer) error {
	if _, second := f.consumers.LoadOrStore(destination, consumer); second {
		panic("two consumers of " + destination)
	}
	<-ctx.Done()
	f.consumers.Delete(destination)
	return nil
}

func (f *fakeBrokers) consumed() string {
	var destinations []string
	for destination := range f.consumers.Range {
		destinations = append(destinations, destination.(string))
	}
	slices.Sort(destinations)
	return strings.Join(destinations, " ")
}

func (n *node) receive(message broker.Message) error {
	const destination = "q"
	n.eventually(destination, n.brokers.consumed)
	consumer, _ := n.brokers.consumers.Load(destination)
	return consumer.(broker.Consumer).Handle(n.t.Context(), message)
}

func (n *node) queue(name string) func() string {
	return func() string {
		queues, err := n.Queues(n.t.Context())
		must(n.t, err)
		return fmt.Sprint(queues[name].Consuming, " ", queues[name].Reason)
	}
}

func TestConsumersFollowTheActiveHandlers(t *testing.T) {
	t.Parallel()
	n, anything := newNode(t, event.Options{}), `{"action": "start_agent"}`
	for name, eventName := range map[string]string{"a1": "sqs:a", "a2": "sqs:a", "b": "sqs:b", "k": "kafka:k", "own": "conductor:x"} {
		n.on(name, eventName, "", anything)
	}
	n.eventually("a b", n.brokers.consumed)
	n.eventually("true ", n.queue("sqs:a"))
	n.eventually("false kafka is not configured", n.queue("kafka:k"))
	for range 20 {
		n.on("b", "sqs:c", "", anything)
		n.on("b", "sqs:b", "", anything)
	}
	must(t, n.parts.Catalog.DeleteHandler(t.Context(), "a1"))
	n.on("b", "sqs:d", "", anything)
	n.eventually("a d", n.brokers.consumed)
	must(t, n.parts.Catalog.DeleteHandler(t.Context(), "a2")) // as on another node, nobody says so
	n.eventually("d", n.brokers.consumed)

	idle := newNode(t, event.Options{NoConsume: true})
	idle.on("a", "sqs:a", "", anything)
	equal(t, "queue", idle.queue("sqs:a")(), "false this node was started with --no-consume")
}

func TestAnyBytesAreAMessage(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	n.define("child", tasks(wait("w")))
	n.on("h", "sqs:q", "", action("start_workflow", `"name": "child", "input": {"n": "${n}"}`))
	deep := strings.Repeat("[", 2000) + strings.Repeat("]", 2000)
	for body, want := range map[string]string{
		"\uFEFF{ \"n\": 1.0 }\r\n": `{"n":1.0}`, "3 items": `"3 items"`, "": `""`, "a\xff\x00": "\"a\uFFFD\\u0000\"", "null": "null", deep: `"` + deep + `"`,
	} {
		id := fmt.Sprint(len(body))
		must(t, n.receive(broker.Message{ID: id, Body: []byte(body)}))
		entry := n.entries(event.Filter{MessageID: id})[0]
		equal(t, "entry", string(entry.Status)+" "+cmp.Or(string(entry.Payload), "null"), "COMPLETED "+want)
	}
	before := len(n.runs("child"))
	for _, id := range []string{"\xfe", "\xff", "\xff", strings.Repeat("long", 2000)} {
		must(t, n.receive(broker.Message{ID: id}))
	}
	equal(t, "runs", len(n.runs("child"))-before, 3)
}

func TestWhatABrokerIsTold(t *testing.T) {
	t.Parallel()
	n := newNode(t, event.Options{})
	n.define("child", tasks(emit("tell", "sqs:out", "")))
	n.on("h", "sqs:q", "$.order.id > 0", action("start_workflow", `"name": "child"`))
	good := []byte(`{"order": {"id": 1}}`)
	equal(t, "a broken condition", n.receive(broker.Message{ID: "1", Body: []byte("{}")}), broker.ErrRejected)
	n.failLog()
	equal(t, "an outage", errors.Is(n.receive(broker.Message{ID: "2", Body: good, Depth: 7}), fault.ErrUnavailable), true)
	must(t, n.receive(broker.Message{ID: "2", Body: good, Depth: 7}))
	must(t, n.receive(broker.Message{ID: "3", Body: good, Depth: event.MaxDepth + 1}))
	n.logs("1/h:FAILED 2/h:COMPLETED 3/h:FAILED")

	n.eventually(string(model.WorkflowCompleted), func() string { return string(n.runs("child")[0].Status) })
	sent, _ := n.brokers.published.Load("out")
	equal(t, "depth", sent.(broker.Message).Depth, 8)
	equal(t, "id", sent.(broker.Message).ID, n.runs("child")[0].Tasks[0].TaskID)
}
