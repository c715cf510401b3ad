package kafka

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/broker/link"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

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
