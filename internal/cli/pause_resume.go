package cli

import (
	"context"

	"github.com/attacca-engine/attacca/internal/cli/terminal"
)

type pauseCommand struct{ severalRuns }

func (c *pauseCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.each(ctx, c.IDs, out, "paused", c.Server.Pause)
}

type resumeCommand struct{ severalRuns }

func (c *resumeCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.each(ctx, c.IDs, out, "resumed", c.Server.Resume)
}
