package validate_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

func TestHandlerWarnings(t *testing.T) {
	options := validate.Options{CheckScript: func(source string) error {
		if strings.HasSuffix(source, "+") {
			return errors.New("unexpected end")
		}
		return nil
	}}
	if err := wire.Decode([]byte(`[{"name": "shop", "version": 2, "callbacks": [{"sink": "conductor:ended"}], "tasks": [
		{"name": "t", "taskReferenceName": "plain", "type": "EVENT", "sink": "conductor"},
		{"name": "t", "taskReferenceName": "named", "type": "EVENT", "sink": "conductor:audit"},
		{"name": "t", "taskReferenceName": "routed", "type": "EVENT", "sink": "conductor:to_${workflow.input.region}"},
		{"name": "t", "taskReferenceName": "paid", "type": "WAIT"}]},
		{"name": "other", "tasks": [{"name": "t", "taskReferenceName": "elsewhere", "type": "WAIT"}]}]`), &options.Workflows); err != nil {
		t.Fatal(err)
	}
	start := func(details string) string {
		return `"actions": [{"action": "start_workflow", "start_workflow": {` + details + `}}]`
	}
	complete := func(details string) string {
		return `"actions": [{"action": "complete_task", "complete_task": {` + details + `}}]`
	}
	for members, want := range map[string]string{
		`"active": false`:                            "active",
		`"event": "conductor:shop:plain"`:            "",
		`"event": "conductor:shop:plain__2"`:         "",
		`"event": "conductor:shop:audit"`:            "",
		`"event": "conductor:shop:to_eu"`:            "",
		`"event": "conductor:ended"`:                 "",
		`"event": "conductor:_callbackFailureQueue"`: "",
		`"event": "conductor:shop:named"`:            "event",
		`"event": "conductor:shop:paid"`:             "event",
		`"event": "conductor:audit"`:                 "event",
		`"event": "kafak:orders"`:                    "event",
		`"condition": "1 +"`:                         "condition",
		`"evaluatorType": "js"`:                      "evaluatorType",

		`"actions": [{}]`:                        "actions[0]",
		`"actions": [{"action": "fail_task"}]`:   "actions[0]",
		`"actions": [{"action": "start_agent"}]`: "actions[0]",

		start(`"name": "shop", "version": 2`):                "",
		start(`"name": "shop", "version": 1`):                "actions[0].start_workflow.name",
		start(`"name": "shop", "priority": 500`):             "actions[0].start_workflow.priority",
		start(`"name": "shop", "callbacks": [{"url": "x"}]`): "actions[0].start_workflow.callbacks[0].url",
		start(`"name": "${which}"`):                          "actions[0].start_workflow.name",

		complete(`"taskId": "${id}"`):                                                        "",
		complete(`"workflowId": "${id}", "taskRefName": "paid__3"`):                          "",
		complete(`"workflowId": "${id}", "taskRefName": "${ref}"`):                           "",
		complete(`"workflowId": "${id}", "taskRefName": "pad"`):                              "actions[0].complete_task.taskRefName",
		complete(`"workflowId": "${id}"`):                                                    "actions[0].complete_task",
		complete(`"taskRefName": "paid"`):                                                    "actions[0].complete_task",
		complete(`"correlationId": "a", "workflowName": "shop", "taskRefName": "elsewhere"`): "actions[0].complete_task.taskRefName",
		complete(`"correlationId": "a", "workflowName": "shoe", "taskRefName": "paid"`):      "actions[0].complete_task.workflowName",
	} {
		var handler model.EventHandler
		if err := wire.Decode([]byte(`{"name": "h", "event": "kafka:orders", "active": true, `+members+`}`), &handler); err != nil {
			t.Fatal(err)
		}
		var paths []string
		for _, warning := range validate.HandlerWarnings(&handler, options) {
			paths = append(paths, warning.Path)
		}
		if got := strings.Join(paths, " "); got != want {
			t.Errorf("%s: warns at %q; want %q", members, got, want)
		}
	}
}
