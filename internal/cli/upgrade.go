package cli

import (
	"context"
	"strings"

	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
)

type upgradeCommand struct {
	ID      string `arg:"" help:"The run's id."`
	Version int    `required:"" placeholder:"N" help:"The version of its workflow to move it to."`
	DryRun  bool   `help:"Only say what would happen."`
	target
}

func (c *upgradeCommand) Run(ctx context.Context, out *terminal.Output) error {
	upgrade, verb := c.Server.Upgrade, "upgraded"
	if c.DryRun {
		upgrade, verb = c.Server.PreviewUpgrade, "would upgrade"
	}
	result, err := connect.NotEmpty(upgrade(ctx, c.ID, c.Version))
	switch {
	case err != nil:
		return err
	case c.JSON:
		out.JSON(result)
	case result.From == result.To:
		out.Line("%s is at version %d already", c.ID, result.To)
	default:
		out.Line("%s %s from version %d to %d", verb, c.ID, result.From, result.To)
		if len(result.Passed) > 0 {
			out.Line("the run is past these new tasks, which do not run: %s", strings.Join(result.Passed, ", "))
		}
	}
	return nil
}
