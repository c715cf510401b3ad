package worker

import (
	stdjson "encoding/json"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/model"
)

// claimedTask has what the worker itself needs of a task. Decoding the rest, with its definitions, would cost more than most functions do.
type claimedTask struct {
	TaskID                 string         `json:"taskId"`
	TaskType               string         `json:"taskType"`
	WorkflowInstanceID     string         `json:"workflowInstanceId"`
	InputData              jsontext.Value `json:"inputData"`
	Checkpoint             jsontext.Value `json:"checkpoint"`
	ResponseTimeoutSeconds int64          `json:"responseTimeoutSeconds"`
	Traceparent            string         `json:"traceparent"`
	Tracestate             string         `json:"tracestate"`

	RuntimeMetadata map[string]string `json:"runtimeMetadata"`

	whole func() *model.Task
}

func readTask(encoded model.Raw) (*claimedTask, error) {
	task := &claimedTask{whole: sync.OnceValue(func() *model.Task {
		whole := new(model.Task)
		_ = stdjson.Unmarshal(encoded, whole) // it is well formed, and a field that does not fit leaves the others good
		return whole
	})}
	return task, json.Unmarshal(encoded, task, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
}
