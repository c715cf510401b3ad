package kafka

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker/kafka"
	"github.com/attacca-engine/attacca/internal/broker/link"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/task/outbound"
)

func requestWith(fields string) (request, error) {
	return parseRequest(jsonv.Raw(`{"kafka_request":` + string(jsonv.Encode(must(jsonv.Decode(
		[]byte(`{"bootStrapServers":"a.invalid:1, b.invalid:2","topic":"t","value":"v"`+fields+`}`))))) + `}`))
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestRequestKeys(t *testing.T) {
	for fields, want := range map[string]string{
		``: "null", `,"key":"k"`: "k", `,"key":1.5`: "1.5",
		`,"key":-2,"keySerializer":"` + serializers + `IntegerSerializer"`: "\xff\xff\xff\xfe",
		`,"key":"258","keySerializer":"` + serializers + `LongSerializer"`: "\x00\x00\x00\x00\x00\x00\x01\x02",
	} {
		if r, err := requestWith(fields); err != nil || string(r.record.Key) != want || string(r.record.Value) != `"v"` || len(r.brokers) != 2 {
			t.Errorf("%s: %+v, %v", fields, r, err)
		}
	}
}

func TestRequestWaits(t *testing.T) {
	for fields, want := range map[string]time.Duration{
		`,"requestTimeoutMs":100`: link.Timeout, `,"requestTimeoutMs":9000,"maxBlockMs":"21000"`: 30 * time.Second,
		`,"maxBlockMs":9223372036854775807`: longestWait,
	} {
		if r, err := requestWith(fields); err != nil || r.wait != want {
			t.Errorf("%s: %v, %v", fields, r.wait, err)
		}
	}
}

func TestBadRequestsNameTheField(t *testing.T) {
	for fields, want := range map[string]string{
		`,"value":null`: "value", `,"topic":"a b"`: "topic", `,"bootStrapServers":""`: "bootStrapServers", `,"bootStrapServers":":1"`: "bootStrapServers",
		`,"headers":[]`: "headers", `,"maxBlockMs":"soon"`: "maxBlockMs", `,"keySerializer":"Avro"`: "keySerializer",
		`,"key":4294967296,"keySerializer":"` + serializers + `IntegerSerializer"`: "key:",
		`,"value":"` + strings.Repeat("x", maxValueBytes) + `"`:                    "value:",
	} {
		if _, err := requestWith(fields); !errors.Is(err, fault.ErrInvalid) || !strings.Contains(err.Error(), "kafka_request."+want) {
			t.Errorf("%.80s: %v", fields, err)
		}
	}
}

func TestCredentialsGoOnlyToTheServersOwnBrokers(t *testing.T) {
	tasks := New(kafka.Config{Brokers: []string{"a.invalid:1", "b.invalid:1"}, SASL: must(kafka.Login{User: "u", Password: "p"}.Mechanism())}, outbound.Rules{})
	if tasks.configFor([]string{"b.invalid:1"}).SASL == nil {
		t.Error("no credentials for an own broker")
	}
	if tasks.configFor([]string{"a.invalid:1", "c.invalid:1"}).SASL != nil {
		t.Error("credentials for another broker")
	}
}

// A client connects only when it has a record to send, and these have none.
func TestClientsAreReusedAndBounded(t *testing.T) {
	tasks := New(kafka.Config{}, outbound.Rules{})
	defer tasks.Close()
	busy := must(tasks.acquire([]string{"busy.invalid:1"}))
	for i := range 3 * maxClusters {
		tasks.release(must(tasks.acquire([]string{fmt.Sprint("idle.invalid:", i+1)})))
	}
	if again := must(tasks.acquire([]string{"busy.invalid:1"})); again != busy || len(tasks.clusters) != maxClusters {
		t.Errorf("%d clients; the busy one is kept: %v", len(tasks.clusters), again == busy)
	}
}

func TestARecordKeepsItsOwnTraceparent(t *testing.T) {
	trace := &state.Trace{ID: "4bf92f3577b34da6a3ce929d0e0e4736", Span: "00f067aa0ba902b7", Sampled: true}
	if got := withHeaders(kgo.Record{}, trace, nil).Headers; len(got) != 1 || string(got[0].Value) != "00-"+trace.ID+"-"+trace.Span+"-01" {
		t.Errorf("the headers are %v", got)
	}
	if got := withHeaders(kgo.Record{Headers: []kgo.RecordHeader{{Key: "traceparent"}}}, trace, nil).Headers; len(got) != 1 {
		t.Errorf("the headers are %v", got)
	}
}

func TestARecordNamesItsRunsMaskedKeys(t *testing.T) {
	got := withHeaders(kgo.Record{}, nil, []string{"pin"}).Headers
	if len(got) != 1 || got[0].Key != link.MaskedHeader || fmt.Sprint(link.Masked(string(got[0].Value))) != "[pin]" {
		t.Errorf("the headers are %v", got)
	}
}

func FuzzRequest(f *testing.F) {
	f.Add(`{"bootStrapServers":"PLAINTEXT://a.invalid:1, b.invalid:2","topic":"t","value":[1],"headers":{"h":1},"maxBlockMs":5}`)
	f.Add(`{"bootStrapServers":"a.invalid:1","topic":"t","value":"v","key":"7","keySerializer":"` + serializers + `LongSerializer"}`)
	f.Fuzz(func(t *testing.T, text string) {
		fields, err := jsonv.Decode([]byte(text))
		if err != nil {
			return
		}
		r, err := parseRequest(jsonv.NewObject("kafka_request", fields))
		if err != nil && !errors.Is(err, fault.ErrInvalid) || err == nil && (len(r.brokers) == 0 || r.wait < link.Timeout || r.wait > longestWait) {
			t.Errorf("got %+v, %v", r, err)
		}
	})
}
