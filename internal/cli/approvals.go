package cli

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

type approvalsCommand struct {
	Mine     bool   `help:"Only those that you may answer."`
	Workflow string `placeholder:"NAME" help:"Only those of this workflow."`
	Limit    int    `default:"100" help:"How many to list."`
	target
}

func (c *approvalsCommand) Run(ctx context.Context, out *terminal.Output) error {
	if c.Limit < 1 {
		return fmt.Errorf("--limit must be at least 1, not %d", c.Limit)
	}
	page, err := c.Server.Approvals(ctx, client.ApprovalQuery{Mine: c.Mine, WorkflowName: c.Workflow, Page: client.Page{Size: c.Limit}})
	if err != nil {
		return err
	}
	if c.JSON {
		out.JSON(page.Results)
		return nil
	}
	rows := [][]string{{"TASK ID", "WORKFLOW", "REF", "SINCE", "ASSIGNEES", "TITLE"}}
	for _, a := range page.Results {
		rows = append(rows, []string{
			a.TaskID, a.WorkflowName, a.Ref, terminal.Time(a.Since), fmt.Sprintf("%.80s", strings.Join(a.Assignees, ", ")), fmt.Sprintf("%.200s", a.Title),
		})
	}
	out.Table(rows)
	if page.TotalHits > int64(len(page.Results)) {
		out.Note("these are the oldest %d of %d; --limit lists more", len(page.Results), page.TotalHits)
	}
	return nil
}

type approveCommand struct {
	TaskID string `arg:"" name:"task-id" help:"The task's id, as attacca approvals lists it."`
	Output string `placeholder:"JSON|@FILE" help:"The answer, which must fit the task's form."`
	target
}

func (c *approveCommand) Run(ctx context.Context, stdin io.Reader, out *terminal.Output) error {
	output, err := document.Payload("--output", c.Output, stdin)
	if err != nil {
		return err
	}
	return c.each(ctx, []string{c.TaskID}, out, "approved", func(ctx context.Context, id string) error {
		return c.Server.Answer(ctx, id, model.Answer{Output: output})
	})
}

type rejectCommand struct {
	TaskID string `arg:"" name:"task-id" help:"The task's id, as attacca approvals lists it."`
	Reason string `help:"Why, for the run's record."`
	target
}

func (c *rejectCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.each(ctx, []string{c.TaskID}, out, "rejected", func(ctx context.Context, id string) error {
		return c.Server.Answer(ctx, id, model.Answer{Status: model.TaskFailed, Reason: c.Reason})
	})
}
