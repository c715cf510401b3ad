package cli

import (
	"context"
	"slices"

	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

type explainCommand struct {
	ID string `arg:"" help:"The run's id."`
	target
}

func (c *explainCommand) Run(ctx context.Context, out *terminal.Output) error {
	waits, err := c.Server.Explain(ctx, c.ID)
	if err != nil {
		return err
	}
	switch {
	case c.JSON:
		out.JSON(waits)
		return nil
	case len(waits) == 0:
		status, err := c.Server.Status(ctx, c.ID)
		if err != nil {
			return err
		}
		out.Line("the run is %s, and waits for nothing", status)
		return nil
	}
	rows := [][]string{{"RUN", "TASK", "CAUSE", "UNTIL", "DETAIL"}}
	for _, wait := range waits {
		rows = append(rows, []string{wait.WorkflowID, wait.Ref, string(wait.Cause), terminal.Time(wait.Until), wait.Detail})
	}
	if !slices.ContainsFunc(waits, func(wait model.Explanation) bool { return wait.WorkflowID != c.ID }) {
		for i, row := range rows {
			rows[i] = row[1:]
		}
	}
	out.Table(rows)
	return nil
}
