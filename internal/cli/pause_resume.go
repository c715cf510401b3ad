package cli

import (
	"context"
	"net/http"

	"github.com/attacca-engine/attacca/internal/cli/terminal"
)

type pauseCommand struct{ severalRuns }

func (c *pauseCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.call(ctx, out, "paused", http.MethodPut, nil, "pause")
}

type resumeCommand struct{ severalRuns }

func (c *resumeCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.call(ctx, out, "resumed", http.MethodPut, nil, "resume")
}
