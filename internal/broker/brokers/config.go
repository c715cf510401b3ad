package brokers

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/task/outbound"
)

// Config holds the brokers' settings, each named for its flag. The zero value configures none.
type Config struct {
	// KafkaBrokers lists host:port. KafkaSASL is PLAIN (the default with a user), SCRAM-SHA-256, SCRAM-SHA-512, OAUTHBEARER or AWS_MSK_IAM.
	KafkaBrokers                        []string
	KafkaGroup, KafkaDLQ                string
	KafkaSASL, KafkaUser, KafkaPassword string
	// KafkaTLS turns TLS on, as does any of the files. For every broker, the files are PEM.
	KafkaTLS                     bool
	KafkaCA, KafkaCert, KafkaKey string

	// NATSURL serves nats and jsm. NATSCreds and the TLS files serve nats_stream too.
	NATSURL, NATSCreds               string
	NATSCA, NATSCert, NATSKey        string
	JSMPrefix                        string
	JSMReplicas                      int
	NATSStreamURL, NATSStreamCluster string

	AMQPURL                   string
	AMQPCA, AMQPCert, AMQPKey string

	// SQSRegion turns sqs on. Credentials come from where the AWS SDK looks for them.
	SQSRegion, SQSEndpoint string
	SQSCA, SQSCert, SQSKey string

	// KafkaCompression is none (the default), gzip, snappy, lz4 or zstd.
	KafkaCompression string
	// KafkaTokenURL gives OAUTHBEARER its tokens. KafkaUser and KafkaPassword are then the client's id and secret.
	KafkaTokenURL   string
	KafkaScopes     []string
	KafkaExtensions map[string]string

	// WaitCompleted and WaitFailed are the events, as provider:destination, whose messages end WAIT tasks.
	WaitCompleted, WaitFailed string
}

// loadTLS reads the files of --NAME-ca, --NAME-cert and --NAME-key. It returns nil if none is set.
func loadTLS(name, ca, cert, key string) (*tls.Config, error) {
	if ca+cert+key == "" {
		return nil, nil
	}
	config := new(tls.Config)
	if ca != "" {
		config.RootCAs = x509.NewCertPool()
		if err := outbound.Trust(config.RootCAs, ca); err != nil {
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
