package cli

import (
	"cmp"
	"context"
	"io"

	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

type redoCommand struct {
	Name       string `arg:"" help:"The workflow's name."`
	Partition  string `arg:"" help:"The partition, such as 2026-03-01."`
	Downstream bool   `help:"Also redo every run that has consumed it, through any depth."`
	DryRun     bool   `help:"Only list what would be redone."`
	Input      string `placeholder:"JSON|@FILE" help:"The named run's input, in place of the old one's."`
	target
}

func (c *redoCommand) Run(ctx context.Context, stdin io.Reader, out *terminal.Output) error {
	input, err := document.Payload("--input", c.Input, stdin)
	if err != nil {
		return err
	}
	runs, err := c.Server.Redo(ctx, model.RedoRequest{WorkflowName: c.Name, Partition: c.Partition, Downstream: c.Downstream, DryRun: c.DryRun, Input: input})
	if err != nil {
		return err
	}
	if c.JSON {
		out.JSON(runs)
		return nil
	}
	rows := [][]string{{"WORKFLOW", "PARTITION", "REPLACES", "NEW RUN"}}
	for _, run := range runs {
		rows = append(rows, []string{run.WorkflowName, run.Partition, run.Replaces, cmp.Or(run.WorkflowID, "not yet started")})
	}
	if c.DryRun {
		for i := range rows {
			rows[i] = rows[i][:3]
		}
		defer out.Note("this was a dry run: nothing has changed")
	}
	out.Table(rows)
	return nil
}
