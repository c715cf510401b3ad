package brokers

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker"
)

func (s *server) flag(name string) string {
	i := slices.IndexFunc(s.flags, func(flag string) bool { return strings.HasPrefix(flag, "--"+name+"=") })
	return s.flags[i][len(name)+3:]
}

// clientTLS is for a test's own client of the broker.
func (s *server) clientTLS(t *testing.T, broker string) *tls.Config {
	pair, err := tls.LoadX509KeyPair(s.flag(broker+"-cert"), s.flag(broker+"-key"))
	must(t, err)
	ca, err := os.ReadFile(s.flag(broker + "-ca"))
	must(t, err)
	config := &tls.Config{Certificates: []tls.Certificate{pair}, RootCAs: x509.NewCertPool()}
	config.RootCAs.AppendCertsFromPEM(ca)
	return config
}

// checkTakeover finds Conductor's stream and push consumer, which has dealt with the first of two messages.
func checkTakeover(t *testing.T, k kind) {
	js := k.jetStream(t)
	provider := k.provider(t)
	send(t, provider, "old.orders", k.numbered(1))
	_, err := js.CreatePushConsumer(t.Context(), "CONDUCTOR_JSM_NOTIFY_TEST_OLD_ORDERS", jetstream.ConsumerConfig{
		Durable: "defaultQueue", DeliverSubject: "deliver", DeliverPolicy: jetstream.DeliverNewPolicy,
	})
	must(t, err)
	_, err = js.Publish(t.Context(), "conductor_jsm_notify_test_old.orders", k.numbered(2).Body)
	must(t, err)
	if got := number(consume(t, provider, "old.orders", nil).first(t)); got != 2 {
		t.Errorf("carried on at message %d", got)
	}
}

func checkStreamNames(t *testing.T, k kind) {
	provider := k.provider(t)
	subjects := []string{"same.name", "same_name", "SAME.name"}
	for i, subject := range subjects {
		in := subscribe(t, provider, subject, nil)
		send(t, provider, subject, k.numbered(i+1))
		if got := number(in.first(t)); got != i+1 {
			t.Errorf("%s got message %d", subject, got)
		}
	}
}

func checkExistingQueue(t *testing.T, k kind) {
	_, err := k.channel(t).QueueDeclare("full", true, false, false, false, amqp.Table{"x-max-length": 1, "x-overflow": "reject-publish"})
	must(t, err)
	provider := k.provider(t)
	send(t, provider, "full", k.numbered(1))
	if err := provider.Publish(t.Context(), "full", k.numbered(2)); err == nil || fault.IsRefusal(err) {
		t.Errorf("publish to a full queue: %v", err)
	}
	consume(t, provider, "full", nil).first(t)
	subscribe(t, provider, "mine?exclusive=true&durable=false", nil)
}

func checkRouting(t *testing.T, k kind) {
	provider := k.provider(t)
	in := consume(t, provider, "shop?routingKey=order.*&bindQueueName=orders", nil)
	probe(t, provider, "shop?routingKey=order.placed", in.wasProbed)
	send(t, provider, "shop?routingKey=refund.made", k.numbered(1))
	send(t, provider, "shop?routingKey=order.paid", k.numbered(2))
	if got := number(in.first(t)); got != 2 {
		t.Errorf("message %d came", got)
	}
	harness.Eventually(t, func() error {
		if err := provider.Publish(t.Context(), "odd?exchangeType=x-none", k.numbered(1)); !errors.Is(err, fault.ErrInvalid) {
			return errors.Join(errors.New("an unknown exchange type was not refused"), err)
		}
		return nil
	})
}

func checkKafkaPublish(t *testing.T, k kind) {
	n, topic := k.startNode(t), k.destination()
	in := subscribe(t, k.provider(t), topic, nil)
	n.Register(`{"name": "publish", "tasks": [{"name": "publish", "taskReferenceName": "publish", "type": "KAFKA_PUBLISH",
		"inputParameters": {"kafka_request": "${workflow.input.request}"}}]}`)
	publish := func(request map[string]any) string { return n.MustStart("publish", map[string]any{"request": request}) }
	for want, request := range map[string]map[string]any{
		`{"key":"null","headers":{},"payload":"text"}`: {"bootStrapServers": k.plaintext, "value": "text"},
		`{"key":"ABCD","headers":{"try":"2"},"payload":{"a":[1]}}`: {
			"bootStrapServers": k.flag("kafka-brokers"), "value": map[string]any{"a": []int{1}}, "headers": map[string]any{"try": 2},
			"key": 0x41424344, "keySerializer": "org.apache.kafka.common.serialization.IntegerSerializer",
		},
	} {
		request["topic"] = topic
		harness.Eventually(t, func() error { // the task fails if a starved broker does not answer in time
			if run := n.AwaitEnd(publish(request)); run.Status != "COMPLETED" {
				return errors.New(run.ReasonForIncompletion)
			}
			return nil
		})
		harness.Eventually(t, func() error {
			if !slices.ContainsFunc(in.all(), func(m broker.Message) bool { return string(m.Body) == want && strings.HasPrefix(m.ID[1:], "-") }) {
				return fmt.Errorf("%s is not among %s", want, bodies(in.all()))
			}
			return nil
		})
	}
	run := n.expectEnd(publish(map[string]any{"bootStrapServers": k.plaintext, "topic": topic}), "FAILED")
	if !strings.Contains(run.ReasonForIncompletion, "kafka_request.value") {
		t.Errorf("the reason is %q", run.ReasonForIncompletion)
	}
}

func bodies(messages []broker.Message) (list [][]byte) {
	for _, message := range messages {
		list = append(list, message.Body)
	}
	return list
}

func checkDeadLetters(t *testing.T, k kind) {
	provider, topic := k.provider(t, "--kafka-dlq=dead"), k.destination()
	dead := subscribe(t, k.provider(t), "dead", nil)
	subscribe(t, provider, topic, func(context.Context, broker.Message) error { return broker.ErrRejected })
	send(t, provider, topic, broker.Message{ID: "bad", Body: []byte(`1`)})
	const want = `{"key":"bad","headers":{},"payload":{"key":"bad","headers":{},"payload":1}}`
	if got := dead.first(t).Body; string(got) != want {
		t.Errorf("the dead letter is %s", got)
	}
}

func checkSCRAM(t *testing.T, k kind) {
	for _, mechanism := range []string{"SCRAM-SHA-256", "scram-sha-512"} {
		send(t, k.provider(t, "--kafka-sasl="+mechanism), k.destination(), k.numbered(1))
	}
}

func checkQueueNames(t *testing.T, k kind) {
	provider := k.provider(t)
	send(t, provider, "orders-old", k.numbered(1))
	in := subscribe(t, provider, "orders", nil)
	const motoAccount = "123456789012"
	send(t, provider, k.flag("sqs-endpoint")+"/"+motoAccount+"/orders", k.numbered(2))
	in.first(t)
	harness.Eventually(t, func() error {
		if err := provider.Publish(t.Context(), k.flag("sqs-endpoint")+"/"+motoAccount+"/none", k.numbered(3)); !errors.Is(err, fault.ErrInvalid) {
			return errors.Join(errors.New("the URL of no queue was not refused"), err)
		}
		return nil
	})
	time.Sleep(time.Second)
	if got := numbers(in.all()); !slices.Equal(got, []int{2}) {
		t.Errorf("orders got the messages %v", got)
	}
}
