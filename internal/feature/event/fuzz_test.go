package event

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/model"
)

func FuzzAnyMessageBecomesJSON(f *testing.F) {
	f.Add([]byte("\uFEFF" + `{"id": "a", "inner": "{\"n\": [1]}", "taskToDomain": {"t": "d"}}`))
	f.Add([]byte("\xff\n{"))
	action := &model.EventAction{Action: model.ActionStartWorkflow, ExpandInlineJSON: true, StartWorkflow: &model.StartWorkflowRequest{
		Input: model.Object(`{"n": "${inner.n}"}`), IdempotencyKey: "${id}",
	}}
	f.Fuzz(func(t *testing.T, body []byte) {
		payload := asJSON(body)
		if !json.Valid(payload) || !utf8.Valid(payload) {
			t.Fatalf("the payload is %q", payload)
		}
		expanded, err := newMessage(&state.Event{Payload: payload}).expand(action)
		if err == nil && !json.Valid(expanded.StartWorkflow.Input) || err != nil && !fault.IsRefusal(err) {
			t.Errorf("the input is %q, %v", expanded.StartWorkflow.Input, err)
		}
	})
}
