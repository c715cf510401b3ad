package cli

import (
	"context"
	"errors"
	"strings"

	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

type partitionsCommand struct {
	Name   string `arg:"" optional:"" help:"Only this workflow."`
	From   string `placeholder:"PARTITION" help:"The first partition to show, compared as text."`
	To     string `placeholder:"PARTITION" help:"The last one."`
	Graph  bool   `help:"Show which workflows each workflow awaits instead."`
	Limit  uint16 `default:"100" help:"The most runs to show."`
	Offset uint32 `placeholder:"N" help:"Pass over this many runs."`
	target
}

func (c *partitionsCommand) Validate() error {
	switch {
	case c.Graph && (c.From+c.To != "" || c.Offset > 0):
		return errors.New("--graph takes only a workflow's name")
	case c.Limit == 0:
		return errors.New("--limit must be at least 1")
	}
	return nil
}

func (c *partitionsCommand) Run(ctx context.Context, out *terminal.Output) error {
	if c.Graph {
		return c.showGraph(ctx, out)
	}
	page, err := c.Server.Partitions(ctx, model.PartitionQuery{WorkflowName: c.Name, From: c.From, To: c.To, Start: int(c.Offset), Size: int(c.Limit)})
	if err != nil {
		return err
	}
	if c.JSON {
		out.JSON(page)
		return nil
	}
	rows := [][]string{{"WORKFLOW", "PARTITION", "STATUS", "STARTED", "TOOK", "RUN"}}
	for _, run := range page.Results {
		status := string(run.Status)
		if run.Stale {
			status += " (stale)"
		}
		rows = append(rows, []string{
			run.WorkflowName, run.Partition, status, terminal.Time(run.StartTime), terminal.Took(run.StartTime, run.EndTime), run.WorkflowID,
		})
	}
	out.Table(rows)
	if shown := int64(c.Offset) + int64(len(page.Results)); shown < page.TotalHits {
		out.Note("there are more: add --offset %d", shown)
	}
	return nil
}

func (c *partitionsCommand) showGraph(ctx context.Context, out *terminal.Output) error {
	graph, err := c.Server.PartitionGraph(ctx)
	if err != nil {
		return err
	}
	shown, rows := []model.WorkflowNeeds{}, [][]string{{"WORKFLOW", "NEEDS"}}
	for _, workflow := range graph {
		if c.Name == "" || c.Name == workflow.WorkflowName {
			shown, rows = append(shown, workflow), append(rows, []string{workflow.WorkflowName, strings.Join(workflow.Needs, ", ")})
		}
	}
	if c.JSON {
		out.JSON(shown)
	} else {
		out.Table(rows)
	}
	return nil
}
