package kind_test

import (
	"slices"
	"testing"

	"github.com/attacca-engine/attacca/internal/core/kind"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

func TestARunFromBeforeApprovalsKeepsTheirInputsAsData(t *testing.T) {
	request := model.StartWorkflowRequest{Name: "old"}
	must(0, wire.Decode([]byte(`{"name": "old", "version": 1, "tasks": [
		{"name": "a", "taskReferenceName": "a", "type": "HUMAN", "inputParameters": {"assignees": ["the night shift"]}},
		{"name": "b", "taskReferenceName": "b", "type": "HUMAN", "inputParameters": {"assignees": null, "form": {"type": "expenses"}}},
		{"name": "c", "taskReferenceName": "c", "type": "HUMAN", "inputParameters": {"assignees": ["the day shift"]}}]}`), &request.WorkflowDef))
	dir, table := t.TempDir(), kind.Table
	t.Cleanup(func() { kind.Table = table })
	kind.Table = slices.DeleteFunc(slices.Clone(table), func(k *kind.Kind) bool { return k.Since > 0 })
	n := boot(t, dir, nil)
	id := must(n.Start(t.Context(), &request))
	n.stop()

	kind.Table = table
	n = boot(t, dir, nil)
	defer n.stop()
	ctx := (&state.Actor{Name: "otto", Role: model.RoleOperator}).Into(t.Context())
	must(0, n.Skip(ctx, id, "c", nil))
	for _, ref := range []string{"a", "b"} {
		if page := must(n.db.OpenApprovals(ctx, store.ApprovalFilter{Size: 1})); page.Total != 1 || page.Hits[0].Ref != ref {
			t.Fatalf("the inbox lists %d tasks, and not %s alone", page.Total, ref)
		}
		must(n.Tasks.UpdateByRef(ctx, id, ref, model.TaskCompleted, "", nil))
	}
	if run := must(n.Runs.Header(ctx, id)); run.Status != model.WorkflowCompleted {
		t.Errorf("the run is %s: %s", run.Status, run.Reason)
	}
}
