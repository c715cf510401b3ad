package kafka

import (
	"context"
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker/link"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task/outbound"
)

const (
	maxClusters   = 16
	longestWait   = 2 * time.Minute
	maxValueBytes = 1_000_000 // what the client puts in one batch
	serializers   = "org.apache.kafka.common.serialization."
)

// Tasks runs KAFKA_PUBLISH tasks, each of which names its own cluster.
type Tasks struct {
	own Config
	// Outbound judges the clusters that are not own's. Set it before the first Publish.
	Outbound outbound.Rules

	mu       sync.Mutex
	clusters []*cluster // the one used last is at the end
	closed   bool
}

type cluster struct {
	*producer
	key   string
	users int
}

// NewTasks returns a Tasks that uses own's TLS and credentials for own's brokers, and for no others.
func NewTasks(own Config) *Tasks { return &Tasks{own: own} }

// Publish sends the record that a task's input describes, and waits for its acknowledgement.
func (t *Tasks) Publish(ctx context.Context, input any) error {
	request, err := parseRequest(input)
	if err != nil {
		return err
	}
	if rules := t.configFor(request.brokers).outbound; rules != nil {
		for _, address := range request.brokers {
			if err := rules.Foresee(ctx, address); err != nil {
				return fault.Invalid("kafka_request.bootStrapServers: %w", err)
			}
		}
	}
	cluster, err := t.acquire(request.brokers)
	if err != nil {
		return err
	}
	defer t.release(cluster)
	ctx, cancel := context.WithTimeout(ctx, request.wait)
	defer cancel()
	return cluster.produce(ctx, traced(state.TraceIn(ctx), request.record))
}

func (t *Tasks) configFor(brokers []string) Config {
	if slices.ContainsFunc(brokers, func(address string) bool { return !slices.Contains(t.own.Brokers, address) }) {
		return Config{Brokers: brokers, Compression: t.own.Compression, outbound: &t.Outbound}
	}
	return t.own
}

func (t *Tasks) acquire(brokers []string) (*cluster, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closed {
		return nil, link.ErrClosed
	}
	config := t.configFor(brokers)
	c := &cluster{key: strings.Join(config.Brokers, ",")}
	if i := slices.IndexFunc(t.clusters, func(known *cluster) bool { return known.key == c.key }); i >= 0 {
		c = t.clusters[i]
		t.clusters = slices.Delete(t.clusters, i, i+1)
	} else {
		var err error
		if c.producer, err = newProducer(config); err != nil {
			return nil, err
		}
	}
	c.users++
	t.clusters = append(t.clusters, c)
	return c, nil
}

// release closes the longest idle client if there are too many.
func (t *Tasks) release(c *cluster) {
	t.mu.Lock()
	c.users--
	i := slices.IndexFunc(t.clusters, func(known *cluster) bool { return known.users == 0 })
	if i < 0 || len(t.clusters) <= maxClusters {
		t.mu.Unlock()
		return
	}
	idle := t.clusters[i]
	t.clusters = slices.Delete(t.clusters, i, i+1)
	t.mu.Unlock()
	idle.Close()
}

// Close ends every client.
func (t *Tasks) Close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, c := range t.clusters {
		c.Close()
	}
	t.clusters, t.closed = nil, true
}

type request struct {
	brokers []string
	record  kgo.Record
	wait    time.Duration
}

func parseRequest(input any) (r request, err error) {
	member, _ := jsonv.Member(input, "kafka_request")
	fields, ok := jsonv.AsObject(member)
	if !ok {
		return r, fault.Invalid("the input needs an object kafka_request")
	}
	field := func(name string) any {
		value, _ := fields.Get(name)
		return jsonv.Open(value)
	}
	for _, name := range []string{"bootStrapServers", "topic", "value"} {
		if field(name) == nil {
			return r, fault.Invalid("kafka_request.%s is missing", name)
		}
	}
	if r.brokers, err = Addresses(strings.Split(text(field("bootStrapServers")), ",")); err != nil {
		return r, fault.Invalid("kafka_request.bootStrapServers: %w", err)
	}
	r.record.Topic = text(field("topic"))
	if err = CheckTopic(r.record.Topic); err != nil {
		return r, fault.Invalid("kafka_request.topic: %w", err)
	}
	if r.record.Value, err = jsonv.EncodeLimit(field("value"), maxValueBytes); err != nil {
		return r, fault.Invalid("kafka_request.value: %w; the limit is %d bytes", err, maxValueBytes)
	}
	if r.record.Key, err = encodeKey(text(field("key")), field("keySerializer")); err != nil {
		return r, err
	}
	headers, ok := jsonv.AsObject(field("headers"))
	if !ok && field("headers") != nil {
		return r, fault.Invalid("kafka_request.headers must be an object")
	}
	for name, value := range headers.All() {
		r.record.Headers = append(r.record.Headers, kgo.RecordHeader{Key: name, Value: []byte(text(value))})
	}
	for _, name := range []string{"requestTimeoutMs", "maxBlockMs"} {
		ms, ok := jsonv.AsInt(field(name))
		if !ok && field(name) != nil || ms < 0 {
			return r, fault.Invalid("kafka_request.%s must be a number of milliseconds", name)
		}
		r.wait += time.Duration(min(ms, longestWait.Milliseconds())) * time.Millisecond
	}
	// Definitions give these as the limits of single steps that Kafka's own client retries, so they are often tiny.
	r.wait = min(max(r.wait, link.Timeout), longestWait)
	return r, nil
}

func encodeKey(key string, serializer any) ([]byte, error) {
	var size int
	switch name := text(serializer); {
	case serializer == nil || name == serializers+"StringSerializer":
		return []byte(key), nil
	case name == serializers+"IntegerSerializer":
		size = 4
	case name == serializers+"LongSerializer":
		size = 8
	default:
		return nil, fault.Invalid("kafka_request.keySerializer must be %sStringSerializer, IntegerSerializer or LongSerializer", serializers)
	}
	number, err := strconv.ParseInt(key, 10, 8*size)
	if err != nil {
		return nil, fault.Invalid("kafka_request.key: %.40q is not an integer of %d bits", key, 8*size)
	}
	return binary.BigEndian.AppendUint64(nil, uint64(number))[8-size:], nil
}

// text is a string itself, and the JSON of anything else.
func text(value any) string {
	if s, ok := jsonv.Open(value).(string); ok {
		return s
	}
	return string(jsonv.Encode(value))
}
