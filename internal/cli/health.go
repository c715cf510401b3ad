package cli

import (
	"context"
	"net/http"

	"github.com/attacca-engine/attacca/internal/cli/terminal"
)

type healthCommand struct{ target }

func (c *healthCommand) Run(ctx context.Context, out *terminal.Output) error {
	reply, err := c.Server.Do(ctx, http.MethodGet, []string{"health"}, nil, nil)
	switch {
	case err != nil:
		return err
	case c.JSON:
		out.Line("%s", reply)
	default:
		out.Line("%s is ready.", c.Server.Address)
	}
	return nil
}
