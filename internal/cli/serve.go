package cli

import (
	"context"
	"runtime"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/attacca-engine/attacca/internal/cli/settings"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/server"
)

type serveCommand struct {
	settings.File
	settings.Server
}

func (c *serveCommand) Run(ctx context.Context, out *terminal.Output) error {
	defer runtime.KeepAlive(ballast())
	c.Logger = c.NewLogger(out.Stderr())
	node, err := server.Open(ctx, c.Config)
	if err != nil {
		return err
	}
	out.Line("Attacca is listening on %s", node.URL())
	go freeMemoryWhenIdle(ctx)
	return node.Run(ctx)
}

// placeLogFlags moves the two flags that server.Config lacks from the end of the help to the other general ones.
func placeLogFlags(parser *kong.Kong) error {
	serve := parser.Model.Children[0]
	to, from := slices.IndexFunc(serve.Flags, func(flag *kong.Flag) bool { return flag.Name == "webhook-secret" }), len(serve.Flags)-2
	serve.Flags = slices.Concat(serve.Flags[:to], serve.Flags[from:], serve.Flags[to:from])
	return nil
}
