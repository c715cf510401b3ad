package cli

import (
	"context"

	"github.com/attacca-engine/attacca/internal/cli/terminal"
)

type sessionsCommand struct {
	End endSessionsCommand `cmd:"" help:"End all of a person's sessions, on every node."`
}

type endSessionsCommand struct {
	Name string `arg:"" help:"The person's name, as the audit log shows it."`
	wholeServer
}

func (c *endSessionsCommand) Run(ctx context.Context, out *terminal.Output) error {
	if err := c.Server.EndSessions(ctx, c.Name); err != nil {
		return err
	}
	if c.JSON {
		out.JSON(map[string]string{"ended": c.Name})
	} else {
		out.Line("Ended the sessions of %s. They can sign in again unless the identity provider refuses them.", c.Name)
	}
	return nil
}
