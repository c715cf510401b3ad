// Package kafka is the kafka provider, and the producer that KAFKA_PUBLISH tasks use too.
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
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/broker/link"
)

// Config says how to reach a cluster.
type Config struct {
	Brokers     []string // as Addresses returns them
	Group       string
	DeadLetters string
	TLS         *tls.Config
	SASL        sasl.Mechanism
	Compression kgo.CompressionCodec
	// Dial, unless nil, makes the connections, which then have no TLS.
	Dial func(ctx context.Context, network, address string, timeout time.Duration) (net.Conn, error)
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
	if c.Dial != nil {
		options = append(options, kgo.Dialer(func(ctx context.Context, network, address string) (net.Conn, error) {
			return c.Dial(ctx, network, address, link.Timeout)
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
	producer *link.Shared[*Producer]
}

// New returns a provider that has not connected yet.
func New(config Config, log *slog.Logger) *Provider {
	config.Group, config.DeadLetters = cmp.Or(config.Group, "conductor-group"), cmp.Or(config.DeadLetters, "conductor-dlq")
	return &Provider{config, log, link.Share(func(context.Context) (*Producer, error) { return NewProducer(config) })}
}

// Publish sends a record whose key is the message's, or else its id.
func (p *Provider) Publish(ctx context.Context, topic string, message broker.Message) error {
	record := recordOf(topic, message)
	record.Headers = slices.Insert(record.Headers, 0, kgo.RecordHeader{Key: link.IDHeader, Value: []byte(topic + ":" + message.ID)})
	return p.produce(ctx, record)
}

// recordOf leaves out the id, which in a dead letter is unique only within the topic that it came from.
func recordOf(topic string, message broker.Message) kgo.Record {
	record := kgo.Record{Topic: topic, Key: []byte(cmp.Or(message.Key, message.ID)), Value: message.Body, Headers: []kgo.RecordHeader{
		{Key: link.DepthHeader, Value: []byte(strconv.Itoa(message.Depth))},
	}}
	for name, value := range link.Headers(message) {
		record.Headers = append(record.Headers, kgo.RecordHeader{Key: name, Value: []byte(value)})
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
	return producer.Publish(ctx, record)
}

// Close ends the connections that publish.
func (p *Provider) Close() { p.producer.Close() }

var topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

// CheckTopic refuses a name that no topic can have.
func CheckTopic(topic string) error {
	if !topicName.MatchString(topic) || topic == "." || topic == ".." {
		return fault.Invalid("%.260q is not a Kafka topic: use up to 249 letters, digits, '.', '_' and '-'", topic)
	}
	return nil
}
