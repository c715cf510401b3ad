package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/model"
)

func TestMistakesAreReviewedYetRegister(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.Options{})
	server.Must("POST", "/metadata/workflow", `{"name": "child", "tasks": [{"name": "n", "taskReferenceName": "n", "type": "NOOP"}]}`, nil)
	const definition = `{"name": "w", "tasks": [
		{"name": "a", "taskReferenceName": "a", "type": "JSON_JQ_TRANSFORM", "inputParameters": {"queryExpression": "count"}},
		{"name": "b", "taskReferenceName": "b", "type": "SUB_WORKFLOW", "subWorkflowParam": {"name": "child"}, "inputParameters": {"x": "${a.outputs.x}"}},
		{"name": "c", "taskReferenceName": "c", "type": "SUB_WORKFLOW", "subWorkflowParam": {"name": "other"}}]}`
	var review model.Review
	server.Must("POST", "/metadata/workflow/review", definition, &review)
	var places []string
	for _, warning := range review.Warnings {
		places = append(places, warning.Path)
	}
	want := []string{"tasks[0].inputParameters.queryExpression", "tasks[1].inputParameters.x", "tasks[2].subWorkflowParam.name"}
	if len(review.Errors) > 0 || !slices.Equal(places, want) {
		t.Errorf("got %+v", review)
	}
	server.Must("POST", "/metadata/workflow", definition, nil)
}

func TestASchemaThatRefersToNothingIsNotSaved(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.Options{})
	const schema = `"inputSchema": {"type": "JSON", "data": {"properties": {"to": {"$ref": "address.json"}}}}`
	for route, body := range map[string]string{
		"/metadata/workflow": `{"name": "w", ` + schema + `, "tasks": [{"name": "n", "taskReferenceName": "n", "type": "NOOP"}]}`,
		"/metadata/taskdefs": `[{"name": "t", "enforceSchema": true, ` + schema + `}]`,
	} {
		if err := server.Call("POST", route, body, nil); err == nil || !strings.Contains(err.Error(), "address.json") {
			t.Errorf("%s: got %v", route, err)
		}
	}
}
