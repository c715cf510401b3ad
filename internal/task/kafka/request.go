package kafka

import (
	"encoding/binary"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/broker/kafka"
	"github.com/attacca-engine/attacca/internal/broker/link"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

const (
	longestWait   = 2 * time.Minute
	maxValueBytes = 1_000_000 // what the client puts in one batch
	serializers   = "org.apache.kafka.common.serialization."
)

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
	if r.brokers, err = kafka.Addresses(strings.Split(text(field("bootStrapServers")), ",")); err != nil {
		return r, fault.Invalid("kafka_request.bootStrapServers: %w", err)
	}
	r.record.Topic = text(field("topic"))
	if err = kafka.CheckTopic(r.record.Topic); err != nil {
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

// withHeaders adds the run's masked keys, for the handlers that get the record, and its trace unless the record names one itself.
func withHeaders(record kgo.Record, trace *state.Trace, masked []string) kgo.Record {
	if slices.ContainsFunc(record.Headers, func(header kgo.RecordHeader) bool { return header.Key == "traceparent" }) {
		trace = nil
	}
	for name, value := range link.Headers(broker.Message{Trace: trace, Masked: masked}) {
		record.Headers = append(record.Headers, kgo.RecordHeader{Key: name, Value: []byte(value)})
	}
	return record
}
