package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/client"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

type webhooksCommands struct {
	List       listWebhooksCommand      `cmd:"" default:"withargs" help:"List the webhooks, with their addresses."`
	Deliveries webhookDeliveriesCommand `cmd:"" help:"List what became of a webhook's deliveries, newest first."`
	Delete     deleteWebhooksCommand    `cmd:"" help:"Delete webhooks. Their deliveries stay in the event log."`
}

type listWebhooksCommand struct{ target }

func (c *listWebhooksCommand) Run(ctx context.Context, out *terminal.Output) error {
	webhooks, err := c.Server.Webhooks(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		out.JSON(webhooks)
		return nil
	}
	names := func(versions map[string]int) string {
		return fmt.Sprintf("%.200s", strings.Join(slices.Sorted(maps.Keys(versions)), ", "))
	}
	rows := [][]string{{"NAME", "VERIFIER", "ADDRESS", "STARTS", "RECEIVERS"}}
	for _, w := range webhooks {
		rows = append(rows, []string{w.Name, string(w.Verifier), w.URL, names(w.WorkflowsToStart), names(w.Receivers)})
	}
	out.Table(rows)
	return nil
}

type webhookDeliveriesCommand struct {
	Name   string `arg:"" help:"The webhook's name."`
	Limit  int    `default:"20" help:"How many lines to list."`
	Offset int    `help:"How many to pass over."`
	target
}

func (c *webhookDeliveriesCommand) Run(ctx context.Context, out *terminal.Output) error {
	page, err := c.Server.WebhookDeliveries(ctx, c.Name, client.Page{Start: c.Offset, Size: c.Limit})
	if err == nil && len(page.Results) == 0 { // a typo must not pass for a quiet webhook
		_, err = c.Server.Webhook(ctx, c.Name)
	}
	if err != nil {
		return err
	}
	if c.JSON {
		out.JSON(append([]model.EventLogEntry{}, page.Results...))
		return nil
	}
	rows := [][]string{{"TIME", "ID", "HANDLER", "STATUS", "RUN", "REASON"}}
	for _, line := range page.Results {
		rows = append(rows, []string{
			terminal.Time(line.Time), line.MessageID, line.Handler, string(line.Status),
			jsonv.Text(jsonv.NewDoc(line.Output), "workflowId"), fmt.Sprintf("%.200s", line.Reason),
		})
	}
	out.Table(rows)
	return nil
}

type deleteWebhooksCommand struct {
	Names []string `arg:"" name:"name" help:"The names of webhooks."`
	target
}

func (c *deleteWebhooksCommand) Run(ctx context.Context, out *terminal.Output) error {
	return c.each(ctx, c.Names, out, "deleted", c.Server.DeleteWebhook)
}
