package cli

import (
	"context"
	"net/http"

	"github.com/attacca-engine/attacca/internal/cli/terminal"
)

type resetCallbacksCommand struct{ severalRuns }

func (c *resetCallbacksCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.call(ctx, out, "reset the callbacks of", http.MethodPost, nil, "resetcallbacks")
}
