package brokers

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/sqs"
	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/broker"
)

func (k kind) channel(t *testing.T) *amqp.Channel {
	conn, err := amqp.DialTLS(k.flag("amqp-url"), k.clientTLS(t, "amqp"))
	must(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	channel, err := conn.Channel()
	must(t, err)
	return channel
}

// expectDeadLetter rejects the first of two messages.
func expectDeadLetter(t *testing.T, k kind, queue, dead string) {
	provider := k.provider(t)
	in := consume(t, provider, queue, func(_ context.Context, message broker.Message) error {
		if number(message) == 1 {
			return broker.ErrRejected
		}
		return nil
	})
	send(t, provider, queue, k.numbered(1))
	send(t, provider, queue, k.numbered(2))
	in.awaitNumbers(t, 2)
	letters := consume(t, provider, dead, nil)
	if letters.first(t); !slices.Equal(numbers(letters.all()), []int{1}) {
		t.Errorf("the dead letters are %s", bodies(letters.all()))
	}
}

func checkAMQPDeadLetters(t *testing.T, k kind) {
	channel, queue, dead := k.channel(t), uniqueName(), uniqueName()
	_, err := channel.QueueDeclare(dead, true, false, false, false, nil)
	must(t, err)
	_, err = channel.QueueDeclare(queue, true, false, false, false, amqp.Table{"x-dead-letter-exchange": "", "x-dead-letter-routing-key": dead})
	must(t, err)
	expectDeadLetter(t, k, queue, dead)
}

func sqsClient(endpoint string, config *tls.Config) *sqs.Client {
	return sqs.New(sqs.Options{
		Region: "us-east-1", BaseEndpoint: &endpoint, HTTPClient: &http.Client{Transport: &http.Transport{TLSClientConfig: config, DisableKeepAlives: true}},
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: "attacca", SecretAccessKey: password}, nil
		}),
	})
}

func checkSQSDeadLetters(t *testing.T, k kind) {
	client, queue, dead := sqsClient(k.flag("sqs-endpoint"), k.clientTLS(t, "sqs")), uniqueName(), uniqueName()
	_, err := client.CreateQueue(t.Context(), &sqs.CreateQueueInput{QueueName: &dead})
	must(t, err)
	_, err = client.CreateQueue(t.Context(), &sqs.CreateQueueInput{QueueName: &queue, Attributes: map[string]string{
		"RedrivePolicy": `{"maxReceiveCount": 3, "deadLetterTargetArn": "arn:aws:sqs:us-east-1:123456789012:` + dead + `"}`,
	}})
	must(t, err)
	expectDeadLetter(t, k, queue, dead)
}

func checkSeveralHosts(t *testing.T, k kind) {
	url, nobody := k.flag("amqp-url"), harness.FreeAddress(t)
	for _, setting := range []string{"amqps://u:p@" + nobody + ", " + url, strings.Replace(url, "@", "@"+nobody+",", 1)} {
		subscribe(t, k.provider(t, "--amqp-url="+setting), k.destination(), nil)
	}
}

func checkSharedQueue(t *testing.T, k kind) {
	n, provider, exchange := k.startNode(t), k.provider(t), uniqueName()+"?routingKey=order."
	placed, paid := n.handle(k, exchange+"placed"), n.handle(k, exchange+"paid")
	all := n.addHandler(k, exchange+"*")
	probe(t, provider, exchange+"other", func() bool { return len(n.log(all, "")) > 0 })
	var handlers []struct{ Name string }
	n.Must(http.MethodGet, "/event/"+url.PathEscape(paid), nil, &handlers)
	n.Must(http.MethodDelete, "/event/"+handlers[0].Name, nil, nil)

	for i, key := range []string{"placed", "paid", "placed", "other"} {
		send(t, provider, exchange+key, k.numbered(i+1))
	}
	n.awaitStarted(4)
	ids := func(event, status string) (list []string) {
		for _, entry := range n.log(event, status) {
			if !strings.Contains(string(entry.Payload), "probe") {
				list = append(list, entry.MessageID)
			}
		}
		return slices.Sorted(slices.Values(list))
	}
	if got := fmt.Sprint(ids(all, "COMPLETED"), ids(placed, "COMPLETED"), ids(paid, "UNMATCHED")); got != "[m1 m2 m3 m4] [m1 m3] [m2]" {
		t.Errorf("the three events got %s", got)
	}
}

func checkUnrouted(t *testing.T, k kind) {
	n, event := k.startNode(t), k.name+":"+k.destination()
	n.Must(http.MethodPut, "/secrets/token", "hush-hush", nil)
	n.Register(`{"name": "tell", "tasks": [{"name": "tell", "taskReferenceName": "tell", "type": "EVENT", "sink": "` + event + `",
		"inputParameters": {"n": 7, "token": "${workflow.secrets.token}"}}]}`)
	run := n.expectEnd(n.MustStart("tell", nil), "COMPLETED")
	entries := n.log(event, "UNMATCHED")
	if len(entries) != 1 || entries[0].MessageID != run.Tasks[0].TaskID || strings.Contains(string(entries[0].Payload), "hush") {
		t.Fatalf("the log has %s", entries)
	}
	n.addHandler(k, strings.TrimPrefix(event, k.name+":"))
	n.Must(http.MethodPost, "/event/log/replay?status=UNMATCHED", nil, nil)
	if runs := n.started(); runs["7"] != 1 {
		t.Errorf("the replay started %v", runs)
	}
}

func checkWaitQueues(t *testing.T, k kind) {
	completed, failed := k.destination(), k.destination()
	n, provider := k.startNode(t, "--wait-completed="+k.name+":"+completed, "--wait-failed="+k.name+":"+failed), k.provider(t)
	n.Register(`{"name": "waiting", "tasks": [{"name": "w", "taskReferenceName": "w", "type": "WAIT"}]}`)
	for queue, status := range map[string]string{completed: "COMPLETED", failed: "FAILED"} {
		probe(t, provider, queue, func() bool { return len(n.log(k.name+":"+queue, "")) > 0 })
		id := n.MustStart("waiting", nil)
		send(t, provider, queue, broker.Message{Body: fmt.Appendf(nil, `{"externalId": "{\"workflowId\":\"%s\",\"taskRefName\":\"w\"}"}`, id)})
		n.expectEnd(id, status)
	}
}
