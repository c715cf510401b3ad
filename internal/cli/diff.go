package cli

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/attacca-engine/attacca/internal/cli/definition"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

type diffCommand struct{ planning }

// Run exits as diff(1) does.
func (c *diffCommand) Run(ctx context.Context, stdin io.Reader, out *terminal.Output) error {
	differs, err := c.show(ctx, stdin, out)
	switch {
	case errors.As(err, new(*exit)):
		return err
	case err != nil:
		return &exit{ExitUsage, c.reword(ctx, err)}
	case differs:
		return &exit{code: ExitFailure}
	}
	return nil
}

func (c *diffCommand) show(ctx context.Context, stdin io.Reader, out *terminal.Output) (differs bool, err error) {
	plan, err := c.plan(ctx, stdin, out, true)
	if err != nil {
		return false, err
	}
	if doubt := plan.Doubt(c.Paths, model.Value(c.Prefix)); doubt != nil {
		out.Note("warning: %s, so apply would ask for --force", doubt)
	}
	result := report{DryRun: true, Findings: plan.Findings}
	for _, planned := range plan.Changes {
		shown := changeOf(planned)
		switch planned.Action {
		case definition.Unchanged:
			continue
		case definition.Kept:
			out.Note("%s", describeChange(planned))
		default:
			differs = true
			if shown.Diff, err = planned.Diff(); err != nil {
				return false, err
			}
		}
		if result.Changes = append(result.Changes, shown); c.JSON {
			continue
		}
		for line := range strings.Lines(shown.Diff) {
			out.Line("%s", strings.TrimSuffix(line, "\n"))
		}
	}
	if c.JSON {
		out.JSON(result)
	}
	out.Note("%d to create, %d to update, %d to delete, %d unchanged",
		plan.Count(definition.Created), plan.Count(definition.Updated), plan.Count(definition.Deleted), plan.Count(definition.Unchanged))
	return differs, out.Err()
}
