package kafka

import (
	"encoding/json"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/attacca-engine/attacca/internal/broker/link"
)

func FuzzAnyRecordBecomesJSON(f *testing.F) {
	f.Add([]byte("k"), []byte(`{"a":1}`), link.IDHeader, []byte("t:k"))
	f.Add([]byte("\xff"), []byte("{\x00"), "traceparent", []byte("00-\xfe"))
	f.Fuzz(func(t *testing.T, key, value []byte, header string, headerValue []byte) {
		message := envelope(&kgo.Record{Topic: "t", Key: key, Value: value, Headers: []kgo.RecordHeader{{Key: header, Value: headerValue}}}, "")
		if message.ID == "" || message.Depth < 0 || !json.Valid(message.Body) {
			t.Errorf("got %+v", message)
		}
	})
}
