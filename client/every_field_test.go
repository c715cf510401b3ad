package client_test

import (
	"testing"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/model"
)

func TestASaveClearsWhatItsCallerHasEmptied(t *testing.T) {
	ctx, c := t.Context(), serving(t, client.Task("a"))
	def := must(c.WorkflowDef(ctx, "flow", 1))
	schedule := &model.Schedule{Name: "s", CronExpression: "0 2 29 2 *", StartWorkflowRequest: &model.StartWorkflowRequest{Name: "flow"}}
	for _, labels := range []map[string]string{{"team": "web"}, nil} {
		def.Labels, schedule.StartWorkflowRequest.Labels, schedule.ExpandRequest = labels, labels, labels != nil
		check(c.SaveWorkflowDefs(ctx, def))
		saved := must(c.SaveSchedule(ctx, schedule))
		equal(t, "the workflow's labels", len(must(c.WorkflowDef(ctx, "flow", 1)).Labels), len(labels))
		equal(t, "the start's labels", len(saved.StartWorkflowRequest.Labels), len(labels))
		equal(t, "expandRequest", saved.ExpandRequest, labels != nil)
	}
}
