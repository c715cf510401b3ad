package kafka

import (
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/broker/link"
	"github.com/attacca-engine/attacca/internal/core/state"
)

func TestEnvelope(t *testing.T) {
	id := func(value string) []kgo.RecordHeader {
		return []kgo.RecordHeader{{Key: link.IDHeader, Value: []byte(value)}}
	}
	for _, c := range []struct {
		record   kgo.Record
		id, body string
	}{
		{kgo.Record{}, "2-7", `{"key":"","headers":{},"payload":null}`},
		{kgo.Record{Value: []byte{}}, "2-7", `{"key":"","headers":{},"payload":""}`},
		{kgo.Record{Key: []byte(`a"b`), Value: []byte(`{"x`), Headers: []kgo.RecordHeader{{Key: "h"}}}, "2-7", `{"key":"a\"b","headers":{"h":""},"payload":"{\"x"}`},
		{kgo.Record{Value: []byte(`1 2`)}, "2-7", `{"key":"","headers":{},"payload":"1 2"}`},
		{kgo.Record{Key: []byte("k"), Value: []byte(`[1.0]`), Headers: id("t:k")}, "k", `{"key":"k","headers":{},"payload":[1.0]}`},
		{kgo.Record{Key: []byte("k"), Headers: id("source:k")}, "2-7", `{"key":"k","headers":{},"payload":null}`},
	} {
		c.record.Topic, c.record.Partition, c.record.Offset = "t", 2, 7
		if got := envelope(&c.record, ""); got.ID != c.id || string(got.Body) != c.body {
			t.Errorf("got %s %s, want %s %s", got.ID, got.Body, c.id, c.body)
		}
	}
}

func TestADeadLetterKeepsItsMasksAndDepth(t *testing.T) {
	letter := recordOf("dead", broker.Message{ID: "0-7", Body: []byte(`{"pin":1}`), Depth: 3, Masked: []string{"pin"}})
	letter.Offset = 9
	if got := envelope(&letter, ""); got.ID != "0-9" || got.Depth != 3 || len(got.Masked) != 1 || string(letter.Key) != "0-7" {
		t.Errorf("it arrives as %+v", got)
	}
}

func TestARecordArrivesInItsTrace(t *testing.T) {
	trace := state.Trace{ID: "4bf92f3577b34da6a3ce929d0e0e4736", Span: "00f067aa0ba902b7", Sampled: true}
	record := kgo.Record{Headers: []kgo.RecordHeader{{Key: "traceparent", Value: []byte("00-" + trace.ID + "-" + trace.Span + "-01")}}}
	if got := envelope(&record, "").Trace; got == nil || *got != trace {
		t.Errorf("the record arrives in the trace %+v", got)
	}
}
