package cli

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

type skipCommand struct {
	ID     string `arg:"" help:"The run's id."`
	Task   string `arg:"" help:"The task's reference name."`
	Input  string `placeholder:"JSON|@FILE" help:"The input that later tasks read from it."`
	Output string `placeholder:"JSON|@FILE" help:"The output that later tasks read from it."`
	target
}

func (c *skipCommand) Run(ctx context.Context, stdin io.Reader, out *terminal.Output) error {
	input, badInput := document.Payload("--input", c.Input, stdin)
	output, badOutput := document.Payload("--output", c.Output, stdin)
	if err := errors.Join(badInput, badOutput); err != nil {
		return err
	}
	return c.each(ctx, []string{c.ID}, out, "skipped "+c.Task+" in", func(ctx context.Context, id string) error {
		_, err := c.Server.Send(ctx, connect.Request{
			Method: http.MethodPut, Path: []string{"workflow", id, "skiptask", c.Task},
			Body: model.SkipTaskRequest{TaskInput: input, TaskOutput: output},
		})
		return err
	})
}
