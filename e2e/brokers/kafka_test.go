package brokers

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/internal/broker/link"
)

func (k kind) kafkaClient(t *testing.T, options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, kgo.SeedBrokers(k.plaintext))...)
	must(t, err)
	t.Cleanup(client.Close)
	return client
}

func (k kind) firstRecord(t *testing.T, topic string) *kgo.Record {
	fetches := k.kafkaClient(t, kgo.ConsumeTopics(topic)).PollRecords(t.Context(), 1)
	must(t, fetches.Err())
	return fetches.Records()[0]
}

func checkCompression(t *testing.T, k kind) {
	const none, gzip = 0, 1
	for setting, want := range map[string]uint8{"": none, "gzip": gzip} {
		topic, message := k.destination(), k.numbered(1)
		message.Body = fmt.Appendf(nil, "%q", strings.Repeat("x", 5000))
		send(t, k.provider(t, "--kafka-compression="+setting), topic, message)
		if got := k.firstRecord(t, topic).Attrs.CompressionType(); got != want {
			t.Errorf("with %q the codec is %d", setting, got)
		}
	}
}

func checkListenerTopic(t *testing.T, k kind) {
	topic := k.destination()
	n := k.startNode(t, "--listener-kafka", "--listener-kafka-topic="+topic)
	event := n.handle(k, topic)
	n.Register(`{"name": "heard", "workflowStatusListenerEnabled": true, "tasks": [{"name": "end", "taskReferenceName": "end", "type": "NOOP"}]}`)
	id := n.MustStart("heard", nil)
	harness.Eventually(t, func() error {
		entries := slices.DeleteFunc(n.log(event, "COMPLETED"), func(e logEntry) bool { return !strings.Contains(string(e.Payload), `"key":"`+id+`"`) })
		if len(entries) != 3 {
			return fmt.Errorf("%d of started, completed and finalized were acted on", len(entries))
		}
		return nil
	})
}

func checkExpiredOffsets(t *testing.T, k kind) {
	provider, topic, admin := k.provider(t), k.destination(), k.kafkaClient(t)
	in := subscribe(t, provider, topic, nil)
	send(t, provider, topic, k.numbered(1))
	in.first(t)
	in.stop()
	harness.Eventually(t, func() error { // as Kafka does to a group that has been away for a week
		deleted, err := (&kmsg.DeleteGroupsRequest{Groups: []string{t.Name()}}).RequestWith(t.Context(), admin)
		if err != nil {
			return err
		}
		return kerr.ErrorForCode(deleted.Groups[0].ErrorCode)
	})
	send(t, provider, topic, k.numbered(2))
	time.Sleep(link.Lookback + time.Second)
	if got := number(consume(t, provider, topic, nil).first(t)); got != 2 {
		t.Errorf("carried on at message %d", got)
	}
}

func checkRemadeTopic(t *testing.T, k kind) {
	n, provider, topic, admin := k.startNode(t), k.provider(t), k.destination(), k.kafkaClient(t)
	event := n.addHandler(k, topic)
	topicID := func() [16]byte {
		metadata, err := (&kmsg.MetadataRequest{Topics: []kmsg.MetadataRequestTopic{{Topic: &topic}}}).RequestWith(t.Context(), admin)
		must(t, err)
		return metadata.Topics[0].TopicID
	}
	remake := func() {
		old := topicID()
		deleted, err := (&kmsg.DeleteTopicsRequest{
			TimeoutMillis: int32(harness.Patience.Milliseconds()), TopicNames: []string{topic}, Topics: []kmsg.DeleteTopicsRequestTopic{{Topic: &topic}},
		}).RequestWith(t.Context(), admin)
		must(t, err)
		must(t, kerr.ErrorForCode(deleted.Topics[0].ErrorCode))
		// The controller answers before the broker has dropped the topic, which until then still takes messages.
		harness.Eventually(t, func() error {
			if topicID() == old {
				return errors.New("the broker still has the topic")
			}
			return nil
		})
	}
	awaitStart := func(number int) {
		harness.Eventually(t, func() error {
			if n.started()[fmt.Sprint(number)] == 0 {
				return fmt.Errorf("message %d has started nothing", number)
			}
			return nil
		})
	}
	// With one key and no probe, each message has the same partition and offset.
	harness.Eventually(t, func() error {
		if len(n.log(event, "")) > 0 {
			return nil
		}
		send(t, provider, topic, k.numbered(1))
		time.Sleep(time.Second)
		return errors.New("nothing is consumed")
	})
	remake()
	send(t, provider, topic, k.numbered(2))
	awaitStart(2)

	n.Terminate()
	n.Wait()
	remake()
	send(t, provider, topic, k.numbered(3))
	time.Sleep(link.Lookback + time.Second)
	n.Restart()
	awaitStart(3)
}

func checkOAuth(t *testing.T, k kind) {
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if client, secret, _ := r.BasicAuth(); client != "attacca" || secret != password || r.FormValue("scope") != "a b" {
			http.Error(w, r.Form.Encode(), http.StatusUnauthorized)
			return
		}
		encode := base64.RawURLEncoding.EncodeToString
		claims := fmt.Appendf(nil, `{"sub": "attacca", "iat": %d, "exp": %d}`, time.Now().Unix()-60, time.Now().Unix()+3600)
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token": "%s.%s.", "expires_in": 3600}`, encode([]byte(`{"alg":"none"}`)), encode(claims))
	}))
	t.Cleanup(issuer.Close)
	flags := []string{"--kafka-sasl=OAUTHBEARER", "--kafka-token-url=" + issuer.URL, "--kafka-scopes=a,b", "--kafka-extensions=logicalCluster=c"}
	subscribe(t, k.provider(t, flags...), k.destination(), nil)

	stranger := k.provider(t, append(flags, "--kafka-password=not-"+password)...)
	harness.Eventually(t, func() error {
		err := stranger.Publish(t.Context(), k.destination(), k.numbered(1))
		if err == nil || strings.Contains(err.Error(), password) {
			t.Fatalf("with a wrong secret: %v", err)
		}
		if !strings.Contains(err.Error(), "--kafka-token-url answered 401") {
			return err
		}
		return nil
	})
}
