// Package kafka is the kafka provider and the KAFKA_PUBLISH task.
package kafka

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/broker/link"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/task/outbound"
)

// Config says how to reach a cluster.
type Config struct {
	// outbound is set for a cluster that a task names, which has no TLS.
	outbound *outbound.Rules

	Brokers     []string // as Addresses returns them
	Group       string
	DeadLetters string
	TLS         *tls.Config
	SASL        sasl.Mechanism
	Compression kgo.CompressionCodec
}

// Addresses checks a list of host:port, and drops spaces and any listener name such as PLAINTEXT://.
func Addresses(list []string) ([]string, error) {
	var addresses []string
	for i, address := range list {
		if _, rest, named := strings.Cut(address, "://"); named {
			address = rest
		}
		if address = strings.TrimSpace(address); address == "" {
			continue
		}
		host, port, _ := net.SplitHostPort(address)
		if _, err := strconv.ParseUint(port, 10, 16); err != nil || host == "" || strings.Contains(host, "@") {
			return nil, fmt.Errorf("address %d is not host:port", i+1)
		}
		addresses = append(addresses, address)
	}
	if len(addresses) == 0 {
		return nil, errors.New("expected at least one host:port")
	}
	return addresses, nil
}

// Codec returns the compression of that name. The default is none, the only one that every client reads.
func Codec(name string) (kgo.CompressionCodec, error) {
	codec, known := map[string]kgo.CompressionCodec{
		"none": kgo.NoCompression(), "gzip": kgo.GzipCompression(), "snappy": kgo.SnappyCompression(), "lz4": kgo.Lz4Compression(), "zstd": kgo.ZstdCompression(),
	}[strings.ToLower(cmp.Or(name, "none"))]
	if !known {
		return codec, fmt.Errorf("expected none, gzip, snappy, lz4 or zstd, but found %q", name)
	}
	return codec, nil
}

func (c Config) client(options ...kgo.Opt) (*kgo.Client, error) {
	options = append(options, kgo.SeedBrokers(c.Brokers...), kgo.ClientID("attacca"), kgo.DialTLSConfig(c.TLS),
		kgo.AllowAutoTopicCreation(), kgo.DisableClientMetrics(), kgo.MetadataMinAge(link.Timeout/20))
	if c.outbound != nil {
		options = append(options, kgo.Dialer(func(ctx context.Context, network, address string) (net.Conn, error) {
			return c.outbound.Dial(ctx, network, address, link.Timeout)
		}))
	}
	if c.SASL != nil {
		options = append(options, kgo.SASL(c.SASL))
	}
	return kgo.NewClient(options...)
}

// Provider publishes to and consumes from one cluster.
type Provider struct {
	config   Config
	log      *slog.Logger
	producer *link.Shared[*producer]
}

// New returns a provider that has not connected yet.
func New(config Config, log *slog.Logger) *Provider {
	config.Group, config.DeadLetters = cmp.Or(config.Group, "conductor-group"), cmp.Or(config.DeadLetters, "conductor-dlq")
	return &Provider{config, log, link.Share(func(context.Context) (*producer, error) { return newProducer(config) })}
}

// Publish sends a record whose key is the message's, or else its id.
func (p *Provider) Publish(ctx context.Context, topic string, message broker.Message) error {
	record := kgo.Record{Topic: topic, Key: []byte(cmp.Or(message.Key, message.ID)), Value: message.Body, Headers: []kgo.RecordHeader{
		{Key: link.IDHeader, Value: []byte(topic + ":" + message.ID)},
		{Key: link.DepthHeader, Value: []byte(strconv.Itoa(message.Depth))},
	}}
	for name, value := range link.Headers(message) {
		record.Headers = append(record.Headers, kgo.RecordHeader{Key: name, Value: []byte(value)})
	}
	return p.produce(ctx, record)
}

// traced adds the headers of a trace, unless the record names one itself.
func traced(trace *state.Trace, record kgo.Record) kgo.Record {
	if !slices.ContainsFunc(record.Headers, func(header kgo.RecordHeader) bool { return header.Key == "traceparent" }) {
		for name, value := range trace.Headers {
			record.Headers = append(record.Headers, kgo.RecordHeader{Key: name, Value: []byte(value)})
		}
	}
	return record
}

func (p *Provider) produce(ctx context.Context, record kgo.Record) error {
	ctx, cancel := context.WithTimeout(ctx, link.Timeout)
	defer cancel()
	producer, err := p.producer.Get(ctx)
	if err != nil {
		return err
	}
	return producer.produce(ctx, record)
}

// Close ends the connections that publish.
func (p *Provider) Close() error {
	p.producer.Close()
	return nil
}

var topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

// CheckTopic refuses a name that no topic can have.
func CheckTopic(topic string) error {
	if !topicName.MatchString(topic) || topic == "." || topic == ".." {
		return fault.Invalid("%.260q is not a Kafka topic: use up to 249 letters, digits, '.', '_' and '-'", topic)
	}
	return nil
}

type producer struct {
	*kgo.Client
	trouble *trouble
	alone   sync.RWMutex
}

func newProducer(config Config) (*producer, error) {
	p := &producer{trouble: new(trouble)}
	var err error
	p.Client, err = config.client(kgo.ProducerLinger(0), kgo.ProducerBatchCompression(config.Compression),
		kgo.AllowIdempotentProduceCancellation(), kgo.WithLogger(p.trouble))
	return p, err
}

// IsClosed is false because the client reconnects by itself.
func (*producer) IsClosed() bool { return false }

func (p *producer) produce(ctx context.Context, record kgo.Record) error {
	if err := CheckTopic(record.Topic); err != nil {
		return err
	}
	p.alone.RLock()
	err := p.send(ctx, record)
	p.alone.RUnlock()
	if errors.Is(err, kerr.UnknownTopicID) { // the topic was made again, and the client holds on to the old one
		p.alone.Lock()
		p.PurgeTopicsFromClient(record.Topic)
		err = p.send(ctx, record)
		p.alone.Unlock()
	}
	if refused(err) {
		// A refusal falls on a whole batch. Only a record that is refused alone is at fault.
		p.alone.Lock()
		err = p.send(ctx, record)
		p.alone.Unlock()
	}
	switch {
	case err == nil:
		return nil
	case refused(err):
		return fault.Invalid("Kafka refuses the record of %d bytes for %s: %w", len(record.Value), record.Topic, err)
	case ctx.Err() != nil:
		return fmt.Errorf("publish to Kafka topic %s: %w", record.Topic, cmp.Or(p.trouble.recent(), err))
	}
	return fmt.Errorf("publish to Kafka topic %s: %w", record.Topic, err)
}

// send returns when ctx ends, though the client may notice that only later.
func (p *producer) send(ctx context.Context, record kgo.Record) error {
	done := make(chan error, 1)
	p.Produce(ctx, &record, func(_ *kgo.Record, err error) { done <- err })
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func refused(err error) bool {
	return errors.Is(err, kerr.MessageTooLarge) || errors.Is(err, kerr.RecordListTooLarge) ||
		errors.Is(err, kerr.InvalidRecord) || errors.Is(err, kerr.InvalidTopicException)
}
