package brokers

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker"
)

func checkNamespaces(t *testing.T, k kind) {
	if k.name == "sqs" || k.name == "amqp_queue" {
		return // whoever reads a queue takes its messages
	}
	const count = 6
	set, destination := k.set(t, "--kafka-group="+t.Name()), k.destination()
	var inboxes []*inbox
	var provider broker.Provider
	for _, providers := range []broker.Providers{set, granted(set, "a"), granted(set, "b")} {
		var err error
		provider, err = providers.Provider(k.name)
		must(t, err)
		inboxes = append(inboxes, consume(t, provider, destination, nil))
	}
	for _, in := range inboxes {
		probe(t, provider, destination, in.wasProbed)
	}
	for _, n := range series(count) {
		send(t, provider, destination, k.numbered(n))
	}
	for _, in := range inboxes {
		in.awaitNumbers(t, count)
	}
}

func granted(providers broker.Providers, namespace string) broker.Providers {
	return broker.Restricted{
		Providers: providers, Namespace: namespace, Check: func(string) error { return nil }, Changed: func() <-chan struct{} { return nil },
	}
}

func checkDeadLetterGrant(t *testing.T, k kind) {
	letters := k.destination()
	dead := subscribe(t, k.provider(t), letters, nil)
	set := k.set(t, "--kafka-dlq="+letters, "--kafka-group="+t.Name())
	for _, namespace := range []string{"withheld", "granted"} {
		provider, err := broker.Restricted{
			Providers: set, Namespace: namespace, Changed: func() <-chan struct{} { return nil },
			Check: func(event string) error {
				if namespace == "withheld" && event == "kafka:"+letters {
					return fault.Invalid("not granted")
				}
				return nil
			},
		}.Provider(k.name)
		must(t, err)
		topic := k.destination()
		in := subscribe(t, provider, topic, func(context.Context, broker.Message) error { return broker.ErrRejected })
		for range 2 { // one key, so the second comes once the first is done with
			send(t, provider, topic, broker.Message{ID: namespace, Body: []byte(`1`)})
		}
		harness.Eventually(t, func() error {
			if len(in.all()) < 2 {
				return errors.New("a rejected message has stopped its partition")
			}
			return nil
		})
	}
	dead.first(t)
	for _, letter := range dead.all() {
		if !strings.Contains(string(letter.Body), `"key":"granted"`) {
			t.Errorf("a dead letter is %s", letter.Body)
		}
	}
}

func checkListenerGrant(t *testing.T, k kind) {
	topic := k.destination()
	n := k.startNode(t, "--listener-kafka", "--listener-kafka-topic="+topic)
	heard := subscribe(t, k.provider(t), topic, nil)
	n.Must("POST", "/namespaces", `{"name": "granted", "grants": {"events": ["kafka:`+topic+`"]}}`, nil)
	for _, team := range []*harness.Client{n.CreateNamespace("withheld"), n.In("granted")} {
		team.Register(`{"name": "heard", "workflowStatusListenerEnabled": true, "tasks": [{"name": "end", "taskReferenceName": "end", "type": "NOOP"}]}`)
		team.AwaitEnd(team.MustStart("heard", nil))
	}
	harness.Eventually(t, func() error {
		if len(heard.all()) < 3 {
			return errors.New("started, completed and finalized have not all come")
		}
		return nil
	})
	for _, message := range heard.all() {
		if !strings.Contains(string(message.Body), `"namespace":"granted"`) {
			t.Errorf("the listener was told %s", message.Body)
		}
	}
}
