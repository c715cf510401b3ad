package client

import (
	"context"
	"net/http"
	"strconv"

	"github.com/attacca-engine/attacca/model"
)

// Approval is a step that waits for a person's answer, which is its output. Without assignees any worker may give that.
// [Step.With] sets title and form, and whatever else the person should see.
func Approval(ref string, assignees ...string) Step {
	step := System(model.TypeHuman, ref)
	if len(assignees) == 0 {
		return step
	}
	return step.With("assignees", assignees)
}

// ApprovalQuery selects open HUMAN tasks. The zero value is the oldest 100.
type ApprovalQuery struct {
	// Mine keeps those that the caller may answer.
	Mine         bool
	WorkflowName string
	Page         Page
}

// Approvals lists open HUMAN tasks, oldest first.
func (c *Client) Approvals(ctx context.Context, q ApprovalQuery) (model.SearchResult[model.Approval], error) {
	query := q.Page.query()
	query.Set("mine", strconv.FormatBool(q.Mine))
	query.Set("workflowName", q.WorkflowName)
	return get[model.SearchResult[model.Approval]](ctx, c, query, "approvals")
}

// Answer ends a HUMAN task. An output that does not fit its form is refused, and the task stays open.
func (c *Client) Answer(ctx context.Context, taskID string, answer model.Answer) error {
	return c.do(ctx, call{method: http.MethodPost, path: path("approvals", taskID), body: answer, repeat: ifUnsent})
}
