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
	var entries []model.Explanation
	if err := c.Server.Get(ctx, &entries, nil, "workflow", c.ID, "explain"); err != nil {
		return err
	}
	switch {
	case c.JSON:
		out.JSON(entries)
		return nil
	case len(entries) == 0:
		var run model.RunState
		if err := c.Server.Get(ctx, &run, nil, "workflow", c.ID, "status"); err != nil {
			return err
		}
		out.Line("the run is %s, and waits for nothing", run.Status)
		return nil
	}
	rows := [][]string{{"RUN", "TASK", "CAUSE", "UNTIL", "DETAIL"}}
	for _, entry := range entries {
		rows = append(rows, []string{entry.WorkflowID, entry.Ref, string(entry.Cause), terminal.Time(entry.Until), entry.Detail})
	}
	if !slices.ContainsFunc(entries, func(entry model.Explanation) bool { return entry.WorkflowID != c.ID }) {
		for i, row := range rows {
			rows[i] = row[1:]
		}
	}
	out.Table(rows)
	return nil
}
