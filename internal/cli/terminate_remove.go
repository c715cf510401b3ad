package cli

import (
	"context"
	"fmt"
	"net/http"

	"github.com/attacca-engine/attacca/internal/cli/api"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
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
	return c.each(c.IDs, out, "removed", func(id string) error {
		var run model.RunState
		if err := c.Server.Get(ctx, &run, nil, "workflow", id, "status"); err != nil {
			return err
		}
		route := "remove"
		if !run.Status.Terminal() {
			if !c.Force {
				return fmt.Errorf("the run is %s; terminate it first, or add --force", run.Status)
			}
			route = "terminate-remove"
		}
		_, err := c.Server.Do(ctx, api.Request{
			Method: http.MethodDelete, Path: []string{"workflow", id, route}, Query: switchParameter("archiveWorkflow", c.KeepSummary),
		})
		return err
	})
}
