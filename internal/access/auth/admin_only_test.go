package auth

import (
	"testing"

	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

var payloads = map[string]string{
	`{"a":{"callbacks":[{"url":"http://a.test/${workflow.secrets.pin}"}]}}`:                 "a callback that reads a secret",
	`{"type":"HTTP","name":"INLINE"}`:                                                       "",
	`[{"taskReferenceName":"a","name":"pack"},{"taskReferenceName":"b","type":"resize"}]`:   "",
	`{"taskReferenceName":"a","type":"SUB_WORKFLOW","subWorkflowParam":{"name":"order"}}`:   "",
	`{"failedWorkflow":{"workflowDefinition":{"tasks":[{"taskReferenceName":"a"}]}}}`:       "",
	`{"a":[[{"taskReferenceName":"a","type":"INLINE"}]]}`:                                   "a task of type INLINE",
	`{"taskReferenceName":"a","name":"HTTP"}`:                                               "a task of type HTTP",
	`{"taskReference\u004eame":"a","type":"EVENT"}`:                                         "a task of type EVENT",
	`{"taskReferenceName":"a","type":"SIMPLE","type":"HTTP"}`:                               "a task of type HTTP",
	`{"dynamicTasks":[{"referenceName":"a","taskName":"HTTP"}]}`:                            "a task of type HTTP",
	`{"taskReferenceName":"a","type":"${a.b}"}`:                                             "a task of type unknown until it runs",
	`{"forkTaskType":"KAFKA_PUBLISH"}`:                                                      "a task of type KAFKA_PUBLISH",
	`{"taskReferenceName":"a","inputParameters":{"a":"${workflow.secrets.pin}"}}`:           "a task that reads a secret",
	`{"taskReferenceName":"a","taskDefinition":{"runtimeMetadata":["pin"]}}`:                "a task that reads a secret",
	`{"taskReferenceName":"a","subWorkflowParam":{"workflowDefinition":{"tasks":[]}}}`:      "an inline definition",
	`{"child":{"tasks":[{"taskReferenceName":"a"}],"callbacks":[{"url":"http://a.test"}]}}`: "an inline definition",
}

func TestInData(t *testing.T) {
	for payload, want := range payloads {
		if got := InData([]byte(payload)); got != want {
			t.Errorf("%s brings %q, want %q", payload, got, want)
		}
	}
}

func FuzzTheQuickLookMissesNothing(f *testing.F) {
	for payload := range payloads {
		f.Add([]byte(payload))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		if value, err := jsonv.Decode(body); err == nil && InData(body) != inValue(value) {
			t.Errorf("%s brings %q", body, inValue(value))
		}
	})
}
