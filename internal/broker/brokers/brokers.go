// Package brokers turns a server's settings into its providers.
package brokers

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/broker/amqp"
	"github.com/attacca-engine/attacca/internal/broker/kafka"
	"github.com/attacca-engine/attacca/internal/broker/nats"
	"github.com/attacca-engine/attacca/internal/broker/sqs"
	"github.com/attacca-engine/attacca/internal/lang/eventname"
)

// flags names the setting that turns each provider on.
var flags = map[string]string{
	"kafka": "--kafka-brokers", "nats": "--nats-url", "jsm": "--nats-url", "nats_stream": "--nats-stream-url",
	"amqp_queue": "--amqp-url", "amqp_exchange": "--amqp-url", "sqs": "--sqs-region",
}

// Set holds the configured providers. It is safe for concurrent use.
type Set struct {
	providers map[string]broker.Provider
	// Kafka is the server's own cluster. Without one it has no Brokers.
	Kafka kafka.Config
}

// New checks the settings and reads the files that they name. It connects to nothing.
func New(c Config, log *slog.Logger) (*Set, error) {
	s, log := &Set{providers: map[string]broker.Provider{}}, cmp.Or(log, slog.Default())
	if err := errors.Join(s.addKafka(c, log), s.addNATS(c, log), s.addAMQP(c, log), s.addSQS(c, log)); err != nil {
		return nil, fault.Invalid("%w", err)
	}
	if err := errors.Join(s.checkEvent("--wait-completed", c.WaitCompleted), s.checkEvent("--wait-failed", c.WaitFailed)); err != nil {
		return nil, fault.Invalid("%w", err)
	}
	if c.WaitCompleted != "" && c.WaitCompleted == c.WaitFailed {
		return nil, fault.Invalid("--wait-completed and --wait-failed must differ")
	}
	return s, nil
}

func (s *Set) checkEvent(flag, event string) error {
	name, destination := eventname.Split(event)
	if event == "" || name == eventname.Internal && destination != "" {
		return nil
	}
	if destination == "" {
		return fmt.Errorf("%s must be provider:destination", flag)
	}
	if _, err := s.Provider(name); err != nil {
		return fmt.Errorf("%s: %w", flag, err)
	}
	return nil
}

// Provider returns the provider of that name, or a fault.ErrInvalid that says how to get one.
func (s *Set) Provider(name string) (broker.Provider, error) {
	if provider, ok := s.providers[name]; ok {
		return provider, nil
	}
	if flag, known := flags[name]; known {
		return nil, fault.Invalid("the provider %s is not configured: start the server with %s", name, flag)
	}
	return nil, fault.Invalid("unknown event provider %.80q: the providers are %s, %s", name, eventname.Internal, strings.Join(eventname.Brokers, ", "))
}

// Close ends every connection. Call it once each Consume has returned.
func (s *Set) Close() {
	var closing sync.WaitGroup
	for _, provider := range s.providers {
		closing.Go(provider.Close)
	}
	closing.Wait()
}

func (s *Set) addNATS(c Config, log *slog.Logger) (err error) {
	config := nats.Config{Credentials: c.NATSCreds}
	if config.TLS, err = loadTLS("nats", c.NATSCA, c.NATSCert, c.NATSKey); err != nil {
		return err
	}
	if _, err := os.Stat(c.NATSCreds); err != nil && c.NATSCreds != "" {
		return fmt.Errorf("--nats-creds: %w", err)
	}
	if c.JSMReplicas < 0 || c.JSMReplicas > 5 {
		return errors.New("--jsm-replicas must be from 1 to 5")
	}
	if config.URL = c.NATSURL; config.URL != "" {
		err = checkNATS("--nats-url", config.URL)
		s.providers["nats"], s.providers["jsm"] = nats.NewCore(config, log), nats.NewJetStream(config, c.JSMPrefix, c.JSMReplicas, log)
	}
	if config.URL = c.NATSStreamURL; config.URL != "" {
		err = errors.Join(err, checkNATS("--nats-stream-url", config.URL))
		s.providers["nats_stream"] = nats.NewStreaming(config, c.NATSStreamCluster, log)
	}
	return err
}

func checkNATS(flag, urls string) error {
	for url := range strings.SplitSeq(urls, ",") {
		if err := checkURL(flag, strings.TrimSpace(url), "nats", "tls", "ws", "wss"); err != nil {
			return err
		}
	}
	return nil
}

func (s *Set) addAMQP(c Config, log *slog.Logger) (err error) {
	config := amqp.Config{URLs: amqp.URLs(c.AMQPURL)}
	if config.TLS, err = loadTLS("amqp", c.AMQPCA, c.AMQPCert, c.AMQPKey); err != nil || c.AMQPURL == "" {
		return err
	}
	for _, url := range config.URLs {
		if err := checkURL("--amqp-url", url, "amqp", "amqps"); err != nil {
			return err
		}
	}
	if err := config.Check(); err != nil {
		return fmt.Errorf("--amqp-url: %w", err)
	}
	s.providers["amqp_queue"], s.providers["amqp_exchange"] = amqp.NewQueues(config, log), amqp.NewExchanges(config, log)
	return nil
}

func (s *Set) addSQS(c Config, log *slog.Logger) (err error) {
	config := sqs.Config{Region: c.SQSRegion, Endpoint: c.SQSEndpoint}
	if c.SQSEndpoint != "" {
		if c.SQSRegion == "" {
			return errors.New("--sqs-endpoint needs --sqs-region")
		}
		if err := checkURL("--sqs-endpoint", c.SQSEndpoint, "https", "http"); err != nil {
			return err
		}
	}
	if config.TLS, err = loadTLS("sqs", c.SQSCA, c.SQSCert, c.SQSKey); err == nil && c.SQSRegion != "" {
		s.providers["sqs"] = sqs.New(config, log)
	}
	return err
}
