package cli

import (
	"context"
	"fmt"
	"net/http"

	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
)

type terminateCommand struct {
	Reason          string `help:"Why; it is kept with the run."`
	FailureWorkflow bool   `help:"Also start the workflow's failure workflow."`
	severalRuns
}

func (c *terminateCommand) Run(ctx context.Context, out *terminal.Output) error {
	query := switchParameter("triggerFailureWorkflow", c.FailureWorkflow)
	query.Set("reason", c.Reason)
	return c.call(ctx, out, "terminated", http.MethodDelete, query)
}

type removeCommand struct {
	Force       bool `help:"Terminate and remove a run that has not ended."`
	KeepSummary bool `help:"Leave the run's summary in lists and searches."`
	severalRuns
}

func (c *removeCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.each(ctx, c.IDs, out, "removed", func(ctx context.Context, id string) error {
		status, err := c.Server.Status(ctx, id)
		if err != nil {
			return err
		}
		route := "remove"
		if !status.Terminal() {
			if !c.Force {
				return fmt.Errorf("the run is %s; terminate it first, or add --force", status)
			}
			route = "terminate-remove"
		}
		_, err = c.Server.Send(ctx, connect.Request{
			Method: http.MethodDelete, Path: []string{"workflow", id, route}, Query: switchParameter("archiveWorkflow", c.KeepSummary),
		})
		return err
	})
}
