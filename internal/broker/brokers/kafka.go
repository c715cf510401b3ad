package brokers

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"

	"github.com/twmb/franz-go/pkg/sasl"

	"github.com/attacca-engine/attacca/internal/base/certs"
	"github.com/attacca-engine/attacca/internal/broker/kafka"
)

func (s *Set) addKafka(c Config, log *slog.Logger) (err error) {
	config := kafka.Config{Group: c.KafkaGroup, DeadLetters: c.KafkaDLQ}
	if config.Compression, err = kafka.Codec(c.KafkaCompression); err != nil {
		return fmt.Errorf("--kafka-compression: %w", err)
	}
	if len(c.KafkaBrokers) == 0 {
		if c.KafkaTLS || c.KafkaUser+c.KafkaPassword+c.KafkaTokenURL+c.KafkaCA+c.KafkaCert != "" {
			return errors.New("set --kafka-brokers too: Kafka's TLS settings and credentials are used only for those addresses")
		}
		s.Kafka = config
		return nil
	}
	if config.Brokers, err = kafka.Addresses(c.KafkaBrokers); err != nil {
		return fmt.Errorf("--kafka-brokers: %w", err)
	}
	if err := kafka.CheckTopic(c.KafkaDLQ); err != nil && c.KafkaDLQ != "" {
		return fmt.Errorf("--kafka-dlq: %w", err)
	}
	if config.TLS, err = loadTLS("kafka", c.KafkaCA, c.KafkaCert, c.KafkaKey); err != nil {
		return err
	}
	if c.KafkaSASL+c.KafkaUser+c.KafkaPassword+c.KafkaTokenURL != "" {
		if config.SASL, err = c.kafkaLogin(); err != nil {
			return err
		}
		c.KafkaTLS = c.KafkaTLS || config.SASL.Name() == kafka.MSKIAM // which MSK offers only over TLS
	}
	if config.TLS == nil && c.KafkaTLS {
		config.TLS = new(tls.Config)
	}
	s.providers["kafka"], s.Kafka = kafka.New(config, log), config
	return nil
}

func (c Config) kafkaLogin() (_ sasl.Mechanism, err error) {
	login := kafka.Login{
		Name: c.KafkaSASL, User: c.KafkaUser, Password: c.KafkaPassword,
		TokenURL: c.KafkaTokenURL, TokenTLS: new(tls.Config), Scopes: c.KafkaScopes, Extensions: c.KafkaExtensions,
	}
	if login.TokenTLS.RootCAs, err = certs.SystemAnd(c.KafkaCA); err != nil {
		return nil, fmt.Errorf("--kafka-ca: %w", err)
	}
	mechanism, err := login.Mechanism()
	switch kind := login.Kind(); {
	case err != nil:
		return nil, fmt.Errorf("--kafka-sasl: %w", err)
	case kind == kafka.MSKIAM && c.KafkaUser+c.KafkaPassword != "":
		return nil, errors.New("AWS_MSK_IAM takes the usual AWS credentials, and not --kafka-user or --kafka-password")
	case kind != kafka.MSKIAM && (c.KafkaUser == "" || c.KafkaPassword == ""):
		return nil, errors.New("SASL needs both --kafka-user and --kafka-password")
	case kind == kafka.OAuthBearer:
		return mechanism, checkURL("--kafka-token-url", c.KafkaTokenURL, "https", "http")
	case c.KafkaTokenURL != "" || len(c.KafkaScopes)+len(c.KafkaExtensions) > 0:
		return nil, errors.New("--kafka-token-url, --kafka-scopes and --kafka-extensions are only for --kafka-sasl OAUTHBEARER")
	}
	return mechanism, nil
}
