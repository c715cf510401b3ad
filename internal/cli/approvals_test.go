package cli_test

import (
	"testing"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/cli"
)

func TestApprovalsAreListedApprovedAndRejected(t *testing.T) {
	t.Parallel()
	n := serve(t)
	n.apply(`{"name": "refund", "tasks": [{"name": "review", "taskReferenceName": "review", "type": "HUMAN",
		"inputParameters": {"title": "Refund A-1", "assignees": ["ada", "bob"], "form": {"required": ["cents"]}}}]}`)
	approved, rejected := n.start("refund"), n.start("refund")
	n.call("approvals", "--mine", "--workflow", "refund").exits(0, `refund +review .* ada, bob +Refund A-1$`)
	c, err := client.New(n.url)
	if err != nil {
		t.Fatal(err)
	}
	page, err := c.Approvals(t.Context(), client.ApprovalQuery{})
	if err != nil || len(page.Results) != 2 {
		t.Fatalf("the inbox has %+v: %v", page, err)
	}
	first, second := page.Results[0].TaskID, page.Results[1].TaskID
	n.call("approve", first, "--output", `{"cnets": 5}`).exits(cli.ExitFailure, `missing property 'cents'`)
	n.call("approve", first, "--output", `{"cents": 5}`).exits(0, `^approved `)
	n.call("reject", first).exits(cli.ExitFailure, `already COMPLETED`)
	n.call("reject", second, "--reason", "too dear").exits(0, `^rejected `)
	n.call("get", approved).exits(0, `COMPLETED`)
	n.call("get", rejected).exits(0, `too dear`)
}
