package model_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/attacca-engine/attacca/model"
)

func TestTaskStatusClasses(t *testing.T) {
	type classes struct{ terminal, successful, retriable, reportable bool }
	want := map[model.TaskStatus]classes{
		model.TaskScheduled:               {},
		model.TaskInProgress:              {reportable: true},
		model.TaskCompleted:               {terminal: true, successful: true, reportable: true},
		model.TaskCompletedWithErrors:     {terminal: true, successful: true},
		model.TaskSkipped:                 {terminal: true, successful: true},
		model.TaskFailed:                  {terminal: true, retriable: true, reportable: true},
		model.TaskTimedOut:                {terminal: true, retriable: true},
		model.TaskFailedWithTerminalError: {terminal: true, reportable: true},
		model.TaskCanceled:                {terminal: true, reportable: true},
	}
	for status, want := range want {
		if got := (classes{status.Terminal(), status.Successful(), status.Retriable(), status.Reportable()}); got != want || !model.Known(status) {
			t.Errorf("%s: got %+v, want %+v", status, got, want)
		}
	}
}

func TestAllTasksFollowsTheOrderWritten(t *testing.T) {
	var def model.WorkflowDef
	err := json.Unmarshal([]byte(`{"tasks":[
	  {"name":"a","type":"SWITCH","defaultCase":[{"name":"d"}],"decisionCases":{"z":[{"name":"b"}],"y":[{"name":"c"}]}},
	  {"name":"e","type":"FORK_JOIN","forkTasks":[[{"name":"f","type":"DO_WHILE","loopOver":[{"name":"g"}]}],[{"name":"h"}]]},
	  {"name":"i","type":"SIMPLE","loopOver":[{"name":"never run"}]}]}`), &def)
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for task := range def.AllTasks() {
		names = append(names, task.Name)
	}
	if want := []string{"a", "b", "c", "d", "e", "f", "g", "h", "i"}; !slices.Equal(names, want) {
		t.Errorf("got %v, want %v", names, want)
	}
}

func TestObjectWithEncodingJSON(t *testing.T) {
	for text, want := range map[string]string{`{"z": 1.0, "a": null}`: `{"z":1.0,"a":null}`, `null`: `{}`} {
		var object model.Object
		if err := json.Unmarshal([]byte(text), &object); err != nil {
			t.Fatal(err)
		}
		if got, err := json.Marshal(object); err != nil || string(got) != want {
			t.Errorf("%s: got %s, %v", text, got, err)
		}
	}
	if err := json.Unmarshal([]byte(`[1]`), new(model.Object)); err == nil {
		t.Error("a list was read as an object")
	}
}
