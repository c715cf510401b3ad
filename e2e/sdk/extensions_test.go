package sdk

import (
	"encoding/json"
	"net/http"
	"reflect"
	"slices"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
)

// The fields that at least one SDK does not know.
const (
	taskExtensions     = `"maxRetryDelaySeconds": 600, "backoffJitterMs": 50, "taskStatusListenerEnabled": false`
	workflowExtensions = `"maskedFields": ["card"], "labels": {"team": "shop"}, "allowSkills": false, "callbacks": [{"sink": "conductor:ended"}],
		"failureWorkflow": "kept", "failureWorkflowVersion": 1, "cacheConfig": {"key": "k", "ttlInSecond": 5}, "tasks": [
		{"name": "kept", "taskReferenceName": "kept", "metadata": {"by": "shop"}, "compensate": {"name": "undo", "taskReferenceName": "undo"}},
		{"name": "dag", "taskReferenceName": "dag", "type": "DAG", "tasks": [{"name": "a", "taskReferenceName": "a"},
			{"name": "b", "taskReferenceName": "b", "dependsOn": ["a"]}]},
		{"name": "loop", "taskReferenceName": "loop", "type": "DO_WHILE", "items": "${kept.output.list}", "loopOver": [
			{"name": "far", "taskReferenceName": "far", "type": "SUB_WORKFLOW", "subWorkflowParam": {"name": "c", "namespace": "far", "labels": {"k": "v"}}}]},
		{"name": "sub", "taskReferenceName": "sub", "type": "SUB_WORKFLOW", "subWorkflowParam": {"name": "c", "workflowDefinition": {"name": "c",
			"labels": {"k": "v"}, "tasks": [{"name": "c", "taskReferenceName": "c", "compensate": {"name": "undo", "taskReferenceName": "undo"}}]}}}]`
	scheduleExtensions = `"overlapPolicy": "QUEUE", "expandRequest": true, "cronSchedules": [{"cronExpression": "0 0 2 29 2 *", "zoneId": "UTC"}],
		"startWorkflowRequest": {"name": "kept", "partition": "${scheduledDate}", "labels": {"by": "night"}, "callbacks": [{"sink": "conductor:night"}]}`
)

// storeExtensions stores what each check saves again.
func storeExtensions(node *harness.Node) {
	node.Must(http.MethodPost, "/metadata/taskdefs", `[{"name": "kept", `+taskExtensions+`}]`, nil)
	node.Register(`{"name": "kept", ` + workflowExtensions + `}`)
	node.Must(http.MethodPost, "/scheduler/schedules", `{"name": "kept", `+scheduleExtensions+`}`, nil)
}

func verifyExtensions(t *testing.T, node *harness.Node) {
	for path, fields := range map[string]string{
		"/metadata/taskdefs/kept": taskExtensions, "/scheduler/schedules/kept": scheduleExtensions,
		"/metadata/workflow/kept?version=1": workflowExtensions, "/metadata/workflow/kept?version=2": workflowExtensions,
	} {
		var got, want any
		if err := json.Unmarshal([]byte(`{"description": "edited", `+fields+`}`), &want); err != nil {
			t.Fatal(err)
		}
		if node.Must(http.MethodGet, path, nil, &got); !includes(got, want) {
			t.Errorf("%s is %v, want %v in it", path, got, want)
		}
	}
}

func includes(got, want any) bool {
	if items, isList := want.([]any); isList {
		list, _ := got.([]any)
		return slices.EqualFunc(list, items, includes)
	}
	members, isObject := want.(map[string]any)
	if !isObject {
		return reflect.DeepEqual(got, want)
	}
	object, _ := got.(map[string]any)
	for name, member := range members {
		if !includes(object[name], member) {
			return false
		}
	}
	return true
}
