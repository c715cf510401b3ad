package brokers

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/broker/link"
)

const jsmPrefix = "conductor_jsm_notify_test_"

func (k kind) jetStream(t *testing.T) jetstream.JetStream {
	nc, err := nats.Connect(k.flag("nats-url"), nats.Secure(k.clientTLS(t, "nats")), nats.Timeout(harness.Patience))
	must(t, err)
	t.Cleanup(nc.Close)
	js, err := jetstream.New(nc, jetstream.WithDefaultTimeout(harness.Patience))
	must(t, err)
	return js
}

func checkOverlappingSubjects(t *testing.T, k kind) {
	const count = 40
	provider, root := k.provider(t), uniqueName()
	var inboxes []*inbox
	for _, pattern := range []string{".new", ".*", ".>", ".new:own", ".*:own"} {
		in := consume(t, provider, root+pattern, nil)
		probe(t, provider, root+".new", in.wasProbed)
		inboxes = append(inboxes, in)
	}
	for _, n := range series(count) {
		send(t, provider, root+".new", k.numbered(n))
	}
	for _, in := range inboxes {
		in.awaitNumbers(t, count)
	}
}

func checkWildcardOverStreams(t *testing.T, k kind) {
	provider, root := k.provider(t), uniqueName()
	send(t, provider, root+".a", broker.Message{Body: []byte(`{"probe":true}`)})
	send(t, provider, root+".b", k.numbered(1))
	in := consume(t, provider, root+".*", nil)
	probe(t, provider, root+".a", in.wasProbed)
	send(t, provider, root+".b", k.numbered(1))
	send(t, provider, root+".c", k.numbered(2))
	in.awaitNumbers(t, 2)
	in.stop()

	send(t, provider, root+".d", k.numbered(3))
	time.Sleep(link.Lookback + time.Second)
	in = consume(t, provider, root+".*", nil)
	harness.Eventually(t, func() error {
		if got := numbers(in.all()); !slices.Contains(got, 3) {
			return fmt.Errorf("of a stream that was made while no node ran: %v", got)
		}
		return nil
	})
}

// checkEarlierDurables finds consumers under the names that have been released, each past the first of two messages.
func checkEarlierDurables(t *testing.T, k kind) {
	provider, js, root := k.provider(t), k.jetStream(t), uniqueName()
	send(t, provider, root+".a", k.numbered(1))

	for pattern, durable := range map[string]string{
		".a": "defaultQueue_attacca", ".*": fmt.Sprintf("defaultQueue_attacca_%08X", crc32.ChecksumIEEE([]byte(jsmPrefix+root+".*"))),
	} {
		_, err := js.CreateConsumer(t.Context(), strings.ToUpper(jsmPrefix+root+"_a"), jetstream.ConsumerConfig{
			Durable: durable, FilterSubject: jsmPrefix + root + pattern, DeliverPolicy: jetstream.DeliverNewPolicy, MaxAckPending: 1,
		})
		must(t, err)
	}
	send(t, provider, root+".a", k.numbered(2))
	for _, pattern := range []string{".a", ".*"} {
		if got := number(consume(t, provider, root+pattern, nil).first(t)); got != 2 {
			t.Errorf("%s carried on at message %d", pattern, got)
		}
	}
}

func checkWorkQueue(t *testing.T, k kind) {
	js, root := k.jetStream(t), uniqueName()
	_, err := js.CreateStream(t.Context(), jetstream.StreamConfig{Name: root, Subjects: []string{jsmPrefix + root + ".*"}, Retention: jetstream.WorkQueuePolicy})
	must(t, err)
	send(t, k.provider(t), root+".a", k.numbered(1))
	n := k.startNode(t)
	n.addHandler(k, root+".a")
	n.awaitStarted(1)

	second := n.addHandler(k, root+".*") // a work queue gives a message to one consumer only
	harness.Eventually(t, func() error {
		if state := n.consumption(second); !strings.Contains(state, `"consuming":false`) || !strings.Contains(state, "workqueue") {
			return fmt.Errorf("the second event shows %s", state)
		}
		return nil
	})
}

func checkStoredOnce(t *testing.T, k kind) {
	provider, subject := k.provider(t), uniqueName()
	for range 2 {
		send(t, provider, subject, broker.Message{ID: "task-1", Body: []byte(`{}`)})
	}
	stream, err := k.jetStream(t).Stream(t.Context(), strings.ToUpper(jsmPrefix+subject))
	must(t, err)
	if stored := stream.CachedInfo().State.Msgs; stored != 1 {
		t.Errorf("the stream holds %d messages", stored)
	}
}
