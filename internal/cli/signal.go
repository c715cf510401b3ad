package cli

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
)

type signalCommand struct {
	ID     string `arg:"" help:"The run's id."`
	Task   string `placeholder:"REF" nonempty:"" help:"The open task to end, of any type. Without it, the first open WAIT, also in a sub-workflow."`
	Status string `enum:"COMPLETED,FAILED,FAILED_WITH_TERMINAL_ERROR" default:"COMPLETED" help:"How it ends: ${enum}."`
	Output string `placeholder:"JSON|@FILE" help:"The task's output."`
	target
}

func (c *signalCommand) Run(ctx context.Context, stdin io.Reader, out *terminal.Output) error {
	output, err := document.Payload("--output", c.Output, stdin)
	if err != nil {
		return err
	}
	return c.each(ctx, []string{c.ID}, out, "signalled", func(ctx context.Context, id string) error {
		request := connect.Request{Method: http.MethodPost, Path: []string{"tasks", id, c.Task, c.Status}, Body: output}
		if c.Task == "" { // of the two signal routes, only the one that waits says when there is no WAIT
			request.Path, request.Query = []string{"tasks", id, c.Status, "signal", "sync"}, url.Values{"timeoutMillis": {"1"}}
		}
		reply, err := c.Server.Send(ctx, request)
		if err == nil && len(reply) == 0 {
			return fmt.Errorf("no open task has the reference name %q", c.Task)
		}
		return err
	})
}
