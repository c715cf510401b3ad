package workers

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/e2e/harness"
	"github.com/attacca-engine/attacca/model"
)

// goAnswer is the Go program's "answer".
func goAnswer(ctx context.Context, c *client.Client, workflow string) error {
	page, err := c.Approvals(ctx, client.ApprovalQuery{Mine: true, WorkflowName: workflow})
	for _, approval := range page.Results {
		answer := model.Answer{Output: approval.Input}
		if approval.Title == "reject" {
			answer = model.Answer{Status: model.TaskFailed, Reason: "not " + approval.Assignees[0]}
		}
		if err := c.Answer(ctx, approval.TaskID, answer); err != nil {
			return err
		}
	}
	return err
}

func approvalsAreAnswered(t *testing.T, r rig) {
	const workflow = "sign off+"
	ask := func(title, members string) string {
		id, err := r.StartWith(r.ctx, model.StartWorkflowRequest{Name: workflow, WorkflowDef: &model.WorkflowDef{
			Name: workflow, SchemaVersion: 2, Tasks: []*model.WorkflowTask{{Name: "review", TaskReferenceName: "review", Type: model.TypeHuman, InputParameters: fmt.Appendf(nil,
				`{"title": %q, "assignees": ["ada"], "form": {"required": ["cents"]}, %s}`, title, members)}},
		}})
		r.ok(err)
		harness.Eventually(t, func() error { // a start may return before its first task has begun
			if tasks := r.attempts(id); len(tasks) == 0 || tasks[0].Status != model.TaskInProgress {
				return errors.New("the task is not in the inbox")
			}
			return nil
		})
		return id
	}
	approved, rejected := ask("approve", `"cents": 9007199254740993`), ask("reject", `"cents": 1`)
	_, err := r.output("answer", workflow)
	r.ok(err)
	r.equal("the answered task", r.attempts(approved)[0].Status, "COMPLETED")
	r.equal("the answer", string(r.ends(approved, model.TaskCompleted).OutputData), `{"cents":9007199254740993}`)
	r.equal("the reason", r.ends(rejected, model.TaskFailed).ReasonForIncompletion, "not ada")

	misspelt := ask("approve", `"cnets": 1`)
	_, err = r.output("answer", workflow)
	r.contains("the refusal", err, "missing property 'cents'")
	r.equal("the task with a typo", r.attempts(misspelt)[0].Status, "IN_PROGRESS")
}
