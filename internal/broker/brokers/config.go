package brokers

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/certs"
)

// Config declares the brokers' settings, as server.Config describes. A broker whose address is not set is never contacted.
type Config struct {
	KafkaBrokers  []string `name:"kafka-brokers" env:"ATTACCA_KAFKA_BROKERS" placeholder:"HOST:PORT" help:"Turns on kafka."`
	KafkaGroup    string   `name:"kafka-group" env:"ATTACCA_KAFKA_GROUP" placeholder:"NAME" help:"The consumer group; by default conductor-group."`
	KafkaDLQ      string   `name:"kafka-dlq" env:"ATTACCA_KAFKA_DLQ" placeholder:"TOPIC" help:"Takes messages that a condition fails on; by default conductor-dlq."`
	KafkaSASL     string   `name:"kafka-sasl" env:"ATTACCA_KAFKA_SASL" placeholder:"NAME" help:"PLAIN (the default), SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER or AWS_MSK_IAM."`
	KafkaUser     string   `name:"kafka-user" env:"ATTACCA_KAFKA_USER" placeholder:"NAME" help:"The SASL user, or the OAuth client's id."`
	KafkaPassword string   `name:"kafka-password" env:"ATTACCA_KAFKA_PASSWORD" placeholder:"TEXT" help:"The SASL password, or the OAuth client's secret."`
	KafkaTLS      bool     `name:"kafka-tls" env:"ATTACCA_KAFKA_TLS" help:"Use TLS, as any of the three files implies."`
	KafkaCA       string   `name:"kafka-ca" env:"ATTACCA_KAFKA_CA" placeholder:"FILE" predictor:"file" help:"The PEM certificates that Kafka is checked against."`
	KafkaCert     string   `name:"kafka-cert" env:"ATTACCA_KAFKA_CERT" placeholder:"FILE" predictor:"file" help:"A PEM client certificate for Kafka."`
	KafkaKey      string   `name:"kafka-key" env:"ATTACCA_KAFKA_KEY" placeholder:"FILE" predictor:"file" help:"The PEM key of that certificate."`

	NATSURL           string `name:"nats-url" env:"ATTACCA_NATS_URL" placeholder:"URL" help:"Turns on nats and jsm: nats://user:password@host:port, or several with commas."`
	NATSCreds         string `name:"nats-creds" env:"ATTACCA_NATS_CREDS" placeholder:"FILE" predictor:"file" help:"A NATS .creds file."`
	NATSCA            string `name:"nats-ca" env:"ATTACCA_NATS_CA" placeholder:"FILE" predictor:"file" help:"The PEM certificates that NATS is checked against."`
	NATSCert          string `name:"nats-cert" env:"ATTACCA_NATS_CERT" placeholder:"FILE" predictor:"file" help:"A PEM client certificate for NATS."`
	NATSKey           string `name:"nats-key" env:"ATTACCA_NATS_KEY" placeholder:"FILE" predictor:"file" help:"The PEM key of that certificate."`
	JSMPrefix         string `name:"jsm-prefix" env:"ATTACCA_JSM_PREFIX" placeholder:"TEXT" help:"Goes before every jsm subject; by default conductor_jsm_notify_test_."`
	JSMReplicas       int    `name:"jsm-replicas" env:"ATTACCA_JSM_REPLICAS" placeholder:"N" help:"The replicas of a new stream; by default 1."`
	NATSStreamURL     string `name:"nats-stream-url" env:"ATTACCA_NATS_STREAM_URL" placeholder:"URL" help:"Turns on nats_stream."`
	NATSStreamCluster string `name:"nats-stream-cluster" env:"ATTACCA_NATS_STREAM_CLUSTER" placeholder:"ID" help:"The NATS Streaming cluster; by default test-cluster."`

	AMQPURL  string `name:"amqp-url" env:"ATTACCA_AMQP_URL" placeholder:"URL" help:"Turns on amqp_queue and amqp_exchange: amqp[s]://user:password@host:port/vhost, or several with commas."`
	AMQPCA   string `name:"amqp-ca" env:"ATTACCA_AMQP_CA" placeholder:"FILE" predictor:"file" help:"The PEM certificates that the AMQP broker is checked against."`
	AMQPCert string `name:"amqp-cert" env:"ATTACCA_AMQP_CERT" placeholder:"FILE" predictor:"file" help:"A PEM client certificate for the AMQP broker."`
	AMQPKey  string `name:"amqp-key" env:"ATTACCA_AMQP_KEY" placeholder:"FILE" predictor:"file" help:"The PEM key of that certificate."`

	SQSRegion   string `name:"sqs-region" env:"ATTACCA_SQS_REGION" placeholder:"REGION" help:"Turns on sqs, with the usual AWS credentials."`
	SQSEndpoint string `name:"sqs-endpoint" env:"ATTACCA_SQS_ENDPOINT" placeholder:"URL" help:"Takes the place of the AWS endpoint."`
	SQSCA       string `name:"sqs-ca" env:"ATTACCA_SQS_CA" placeholder:"FILE" predictor:"file" help:"The PEM certificates that SQS is checked against."`
	SQSCert     string `name:"sqs-cert" env:"ATTACCA_SQS_CERT" placeholder:"FILE" predictor:"file" help:"A PEM client certificate for SQS."`
	SQSKey      string `name:"sqs-key" env:"ATTACCA_SQS_KEY" placeholder:"FILE" predictor:"file" help:"The PEM key of that certificate."`

	KafkaCompression string            `name:"kafka-compression" env:"ATTACCA_KAFKA_COMPRESSION" placeholder:"NAME" help:"How records are sent: none (the default), gzip, snappy, lz4 or zstd."`
	KafkaTokenURL    string            `name:"kafka-token-url" env:"ATTACCA_KAFKA_TOKEN_URL" placeholder:"URL" help:"Where OAUTHBEARER gets its tokens."`
	KafkaScopes      []string          `name:"kafka-scopes" env:"ATTACCA_KAFKA_SCOPES" placeholder:"SCOPE" help:"The scopes of those tokens."`
	KafkaExtensions  map[string]string `name:"kafka-extensions" env:"ATTACCA_KAFKA_EXTENSIONS" mapsep:"," placeholder:"KEY=VALUE" help:"The SASL extensions that are sent with them."`

	WaitCompleted string `name:"wait-completed" env:"ATTACCA_WAIT_COMPLETED" placeholder:"EVENT" help:"The queue whose messages complete WAIT tasks, such as sqs:conductor_sqs_notify_COMPLETED."`
	WaitFailed    string `name:"wait-failed" env:"ATTACCA_WAIT_FAILED" placeholder:"EVENT" help:"The queue whose messages fail them."`
}

// loadTLS reads the files of --NAME-ca, --NAME-cert and --NAME-key. It returns nil if none is set.
func loadTLS(name, ca, cert, key string) (*tls.Config, error) {
	if ca+cert+key == "" {
		return nil, nil
	}
	config := new(tls.Config)
	if ca != "" {
		config.RootCAs = x509.NewCertPool()
		if err := certs.Add(config.RootCAs, ca); err != nil {
			return nil, fmt.Errorf("--%s-ca: %w", name, err)
		}
	}
	if (cert == "") != (key == "") {
		return nil, fmt.Errorf("--%s-cert and --%[1]s-key go together", name)
	}
	if cert != "" {
		pair, err := tls.LoadX509KeyPair(cert, key)
		if err != nil {
			return nil, fmt.Errorf("--%s-cert and --%[1]s-key: %w", name, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// checkURL never repeats the URL, which may hold a password. It insists on a host, for which clients have defaults.
func checkURL(flag, text string, schemes ...string) error {
	parsed, err := url.Parse(text)
	if err != nil || !slices.Contains(schemes, parsed.Scheme) || parsed.Hostname() == "" || strings.Contains(parsed.Path+parsed.RawQuery+parsed.Fragment, "@") {
		return errors.New(flag + " must be a URL with a host that starts with " + strings.Join(schemes, ":// or ") +
			"://, and has any special characters in its password percent-encoded")
	}
	return nil
}
