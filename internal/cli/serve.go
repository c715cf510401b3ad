package cli

import (
	"context"
	"runtime"
	"runtime/debug"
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
	go debug.FreeOSMemory() // the ballast would keep the garbage of starting for as long as the server is idle
	return node.Run(ctx)
}

// ballast spaces out garbage collections, which a small heap would bring on many times a second.
// Its pages are never touched, so they take no memory.
func ballast() []byte { return make([]byte, 32<<20) }

// placeLogFlags moves the two flags that server.Config lacks from the end of the help to the other general ones.
func placeLogFlags(parser *kong.Kong) error {
	serve := parser.Model.Children[0]
	to, from := slices.IndexFunc(serve.Flags, func(flag *kong.Flag) bool { return flag.Name == "webhook-secret" }), len(serve.Flags)-2
	serve.Flags = slices.Concat(serve.Flags[:to], serve.Flags[from:], serve.Flags[to:from])
	return nil
}
