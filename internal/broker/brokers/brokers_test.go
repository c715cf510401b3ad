package brokers_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker/brokers"
	"github.com/attacca-engine/attacca/internal/lang/eventname"
)

func TestNothingIsConfiguredByDefault(t *testing.T) {
	set, err := brokers.New(brokers.Config{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer set.Close()
	for _, name := range eventname.Brokers {
		if _, err := set.Provider(name); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "start the server with --") {
			t.Errorf("%s: %v", name, err)
		}
	}
	if _, err := set.Provider("kafak"); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "kafka") {
		t.Error(err)
	}
}

func TestNewStartsNothing(t *testing.T) {
	set, err := brokers.New(brokers.Config{
		KafkaBrokers: []string{"PLAINTEXT://k.invalid:1", " k.invalid:2"}, NATSURL: "nats://n.invalid, tls://u:p%2F@n.invalid:1",
		NATSStreamURL: "nats://s.invalid", AMQPURL: "amqp://u:p@a.invalid/v", SQSRegion: "r", SQSEndpoint: "http://q.invalid",
	}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer set.Close()
	for _, name := range eventname.Brokers {
		if _, err := set.Provider(name); err != nil {
			t.Error(err)
		}
	}
	goleak.VerifyNone(t)
}

func TestBadSettingsNameTheFlagAndNoSecret(t *testing.T) {
	text := filepath.Join(t.TempDir(), "text")
	if err := os.WriteFile(text, []byte("hunter2"), 0o600); err != nil {
		t.Fatal(err)
	}
	kafka := []string{"k.invalid:1"}
	for _, c := range []struct {
		flag   string
		config brokers.Config
	}{
		{"--kafka-brokers", brokers.Config{KafkaBrokers: []string{":9092"}}},
		{"--kafka-brokers", brokers.Config{KafkaBrokers: []string{" "}}},
		{"--kafka-brokers", brokers.Config{KafkaBrokers: []string{"u:hunter2@k.invalid:1"}}},
		{"--kafka-brokers", brokers.Config{KafkaUser: "u", KafkaPassword: "hunter2"}},
		{"--kafka-user", brokers.Config{KafkaBrokers: kafka, KafkaPassword: "hunter2"}},
		{"--kafka-sasl", brokers.Config{KafkaBrokers: kafka, KafkaSASL: "GSSAPI", KafkaUser: "u", KafkaPassword: "hunter2"}},
		{"--kafka-token-url", brokers.Config{KafkaBrokers: kafka, KafkaSASL: "OAUTHBEARER", KafkaUser: "u", KafkaPassword: "hunter2"}},
		{"--kafka-token-url", brokers.Config{KafkaBrokers: kafka, KafkaSASL: "PLAIN", KafkaUser: "u", KafkaPassword: "hunter2", KafkaTokenURL: "http://t.invalid"}},
		{"--kafka-password", brokers.Config{KafkaBrokers: kafka, KafkaSASL: "aws_msk_iam", KafkaPassword: "hunter2"}},
		{"--kafka-compression", brokers.Config{KafkaCompression: "brotli"}},
		{"--wait-completed", brokers.Config{WaitCompleted: "sqs:done"}},
		{"--wait-failed", brokers.Config{KafkaBrokers: kafka, WaitFailed: "kafka"}},
		{"--wait-failed", brokers.Config{KafkaBrokers: kafka, WaitCompleted: "kafka:a", WaitFailed: "kafka:a"}},
		{"--kafka-dlq", brokers.Config{KafkaBrokers: kafka, KafkaDLQ: "a b"}},
		{"--kafka-ca", brokers.Config{KafkaBrokers: kafka, KafkaCA: text}},
		{"--nats-url", brokers.Config{NATSURL: "nats://u:hunter2%@n.invalid"}},
		{"--nats-url", brokers.Config{NATSURL: "nats://u:1/hunter2@n.invalid"}},
		{"--nats-url", brokers.Config{NATSURL: "nats://:4222"}},
		{"--nats-stream-url", brokers.Config{NATSStreamURL: "n.invalid"}},
		{"--nats-creds", brokers.Config{NATSCreds: text + ".none"}},
		{"--nats-key", brokers.Config{NATSCert: text}},
		{"--jsm-replicas", brokers.Config{JSMReplicas: 6}},
		{"--amqp-url", brokers.Config{AMQPURL: "amqp://u:hunter2@"}},
		{"--amqp-url", brokers.Config{AMQPURL: "amqp://u:hunter2@a.invalid?heartbeat=x"}},
		{"--amqp-key", brokers.Config{AMQPCert: text, AMQPKey: text}},
		{"--sqs-region", brokers.Config{SQSEndpoint: "http://q.invalid"}},
		{"--sqs-endpoint", brokers.Config{SQSRegion: "r", SQSEndpoint: "q.invalid"}},
	} {
		if _, err := brokers.New(c.config, nil); err == nil || !strings.Contains(err.Error(), c.flag) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", c.flag, err)
		}
	}
}
