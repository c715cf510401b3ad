package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/attacca-engine/attacca/internal/cli/definition"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
)

type applyCommand struct {
	Paths  []string `arg:"" name:"path" predictor:"file" help:"JSON or YAML files, folders of them, or - for standard input."`
	DryRun bool     `help:"Check and report, but write nothing."`
	target
}

func (c *applyCommand) Run(ctx context.Context, stdin io.Reader, out *terminal.Output) error {
	definitions, unreadable := definition.Load(c.Paths, stdin)
	if unreadable != nil {
		return c.refuse(definition.FindingsOf(unreadable), out)
	}
	plan, err := definition.NewPlan(ctx, &c.Server, definitions)
	if err != nil {
		return err
	}
	if plan.Count(definition.Refused) > 0 {
		return c.refuse(plan.Findings, out)
	}
	noteFindings(plan.Findings, out)
	result, err := c.apply(ctx, plan, c.DryRun, out)
	if c.JSON {
		out.JSON(result)
	}
	return err
}

func noteFindings(findings []definition.Finding, out *terminal.Output) {
	for _, finding := range findings {
		out.Note("%s", finding)
	}
}

func (c *applyCommand) refuse(findings []definition.Finding, out *terminal.Output) error {
	noteFindings(findings, out)
	if c.JSON {
		out.JSON(report{DryRun: c.DryRun, Findings: findings})
	}
	return fmt.Errorf("nothing was written: %s", terminal.Count(definition.CountOf(findings, definition.Error), "error"))
}

// report is the JSON of apply and import.
type report struct {
	DryRun   bool                 `json:"dryRun"`
	Changes  []change             `json:"changes"`
	Findings []definition.Finding `json:"findings"`
}

type change struct {
	Action  definition.Action `json:"action"`
	Kind    string            `json:"kind"`
	Name    string            `json:"name"`
	Version *int              `json:"version,omitzero"`
}

// apply applies a plan, with a line for each change unless JSON is wanted. After a failure the report has what was done.
func (t *target) apply(ctx context.Context, plan *definition.Plan, dryRun bool, out *terminal.Output) (report, error) {
	result := report{DryRun: dryRun, Findings: plan.Findings}
	line := out.Line
	if t.JSON {
		line = func(string, ...any) {}
	}
	done := func(c definition.Change) {
		result.Changes = append(result.Changes, change{Action: c.Action, Kind: c.Kind.Noun, Name: c.Name, Version: c.Version})
		line("%-9s  %s", c.Action, c.Definition)
	}
	summary := fmt.Sprintf("%d created, %d updated, %d unchanged",
		plan.Count(definition.Created), plan.Count(definition.Updated), plan.Count(definition.Unchanged))
	if dryRun {
		for _, c := range plan.Changes {
			done(c)
		}
		summary += " (a dry run: nothing was written)"
	} else if err := plan.Apply(ctx, &t.Server, done); err != nil {
		return result, fmt.Errorf("%w; the same command again does the rest", err)
	}
	line("%s", summary)
	return result, nil
}
