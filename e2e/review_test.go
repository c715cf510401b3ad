package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/model"
)

func TestAReviewWarnsOfASchemaThatDoesNotCompile(t *testing.T) {
	t.Parallel()
	var review model.Review
	harness.Start(t, harness.Options{}).Must("POST", "/metadata/workflow/review", `{"name": "w",
		"inputSchema": {"name": "s", "type": "JSON", "data": {"type": 7}}, "tasks": [{"name": "n", "taskReferenceName": "n", "type": "NOOP"}]}`, &review)
	if len(review.Errors) > 0 || len(review.Warnings) != 1 || !strings.Contains(review.Warnings[0].Message, "does not compile") {
		t.Errorf("got %+v", review)
	}
}

func TestAReviewKnowsWhatTheServerHolds(t *testing.T) {
	t.Parallel()
	server := harness.Start(t, harness.Options{})
	server.Must("POST", "/metadata/workflow", `{"name": "w", "tasks": [{"name": "n", "taskReferenceName": "n", "type": "NOOP"}]}`, nil)
	server.Must("POST", "/metadata/alerts", `{"name": "a", "type": "RUN_FAILED", "sink": "conductor:trouble"}`, nil)
	const handler = `{"name": "h", "active": true, "event": %q, "condition": %q, "actions": [{"action": "start_workflow", "start_workflow": {"name": %q}}]}`
	const schedule = `{"name": "s", "cronExpression": "0 2 * * *", "startWorkflowRequest": {"name": %q, "version": %d}}`
	for _, test := range []struct{ route, body, want string }{
		{"/event/review", fmt.Sprintf(handler, "conductor:trouble", "$.a > 1", "w"), "errors: warnings:"},
		{"/event/review", fmt.Sprintf(handler, "conductor:other", "$.a >", "x"), "errors: warnings: event condition actions[0].start_workflow.name"},
		{"/scheduler/review", fmt.Sprintf(schedule, "w", 1), "errors: warnings:"},
		{"/scheduler/review", fmt.Sprintf(schedule, "w", 2), "errors: warnings: startWorkflowRequest.name"},
		{"/metadata/alerts/review", `{"type": "RUN_FAILED", "sink": "conductor:a", "workflowName": "x"}`, "errors: name warnings: workflowName"},
		{"/metadata/taskdefs/review", `{"name": "t", "retryCount": -1, "colour": 1}`, "errors: retryCount warnings: colour"},
	} {
		var review model.Review
		server.Must("POST", test.route, test.body, &review)
		got := "errors:"
		for _, fault := range review.Errors {
			got += " " + fault.Path
		}
		got += " warnings:"
		for _, warning := range review.Warnings {
			got += " " + warning.Path
		}
		if got != test.want {
			t.Errorf("%s %s: got %+v, want %s", test.route, test.body, review, test.want)
		}
	}
}
