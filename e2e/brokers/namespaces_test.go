package brokers

import (
	"testing"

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
