package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/cli/definition"
	"github.com/attacca-engine/attacca/internal/cli/movein"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
)

// importRunsFlags are those of import --runs.
type importRunsFlags struct {
	Runs            bool     `help:"Report which open runs can move here, instead of copying definitions."`
	Move            bool     `help:"With --runs: move them, and leave each original paused on Conductor."`
	Workflow        []string `sep:"none" placeholder:"NAME" help:"With --runs: only the top runs of this workflow. It may be repeated."`
	DespiteTimeouts bool     `help:"With --runs: also runs whose paused original will time out and start a failure workflow or tell a listener. Remove those originals, or stop Conductor, before then."`
}

// Validate is kong's hook.
func (c *importCommand) Validate() error {
	switch {
	case !c.Runs && (c.Move || c.DespiteTimeouts || c.Workflow != nil):
		return errors.New("--move, --workflow and --despite-timeouts need --runs")
	case c.Move && c.DryRun:
		return errors.New("--move and --dry-run contradict each other: --runs alone only reports")
	}
	return nil
}

func (c *importCommand) importRuns(ctx context.Context, out *terminal.Output) error {
	options := movein.Options{From: &c.From, To: &c.Server, Move: c.Move, Workflows: c.Workflow, DespiteTimeouts: c.DespiteTimeouts}
	if err := c.addMissingDefinitions(ctx, &options, out); err != nil {
		return err
	}
	var report *movein.Report
	err := out.Progress("Runs", func(progress func(done, total int64)) (err error) {
		report, err = movein.Run(ctx, options, progress)
		return err
	})
	for _, unlisted := range report.Unlisted {
		out.Note("some runs may be missing: %s", unlisted)
	}
	for _, name := range c.Workflow {
		if err == nil && !slices.ContainsFunc(report.Families, func(family movein.Outcome) bool { return family.WorkflowName == name }) {
			out.Note("Conductor has no open top run of a workflow named %q", name)
		}
	}
	if c.JSON {
		out.JSON(report)
	} else {
		c.printFamilies(report, out)
	}
	switch staying := report.Count(movein.Left, movein.Held); {
	case err != nil:
		return fmt.Errorf("%w; the same command again does the rest", err)
	case c.Move && staying > 0:
		return fmt.Errorf("%s did not move", terminal.Count(staying, "run"))
	case c.Move && slices.ContainsFunc(report.Families, func(family movein.Outcome) bool { return family.Behind }):
		return errors.New("a moved run may lack an answer that its original has taken")
	case c.Move && report.Unlisted != nil:
		return errors.New("not every open run could be listed")
	}
	return nil
}

// addMissingDefinitions registers the workflows and task definitions that this server lacks, since a moved run may yet use any of them.
// It replaces none, so that a later pass undoes no edit.
func (c *importCommand) addMissingDefinitions(ctx context.Context, options *movein.Options, out *terminal.Output) error {
	definitions, unreadable, err := c.read(ctx, definition.Task, definition.Workflow)
	if err != nil {
		return err
	}
	stored, err := definition.Stored(ctx, &c.Server, definition.Task, definition.Workflow)
	if err != nil {
		return err
	}
	here := map[string]bool{}
	for _, d := range stored {
		here[d.String()] = true
	}
	for _, d := range definitions {
		if d.Kind == definition.Workflow {
			options.Registered = append(options.Registered, d.Name)
		}
	}
	for _, d := range unreadable {
		if d.kind == definition.Workflow {
			options.Registered, options.Refused = append(options.Registered, d.name), append(options.Refused, d.name)
		}
	}
	plan, err := definition.NewPlan(ctx, &c.Server, slices.DeleteFunc(definitions, func(d *definition.Definition) bool { return here[d.String()] }))
	if err != nil {
		return err
	}
	for _, change := range plan.Changes {
		if change.Action == definition.Refused && change.Kind == definition.Workflow {
			options.Refused = append(options.Refused, change.Name)
		}
	}
	missing := plan.Count(definition.Created)
	switch {
	case missing == 0:
	case c.Move:
		return plan.Apply(ctx, &c.Server, func(change definition.Change) { out.Note("%-9s  %s", change.Action, change.Definition) })
	default:
		out.Note("--move would first copy %s that this server lacks", terminal.Count(missing, "definition"))
	}
	return nil
}

func (c *importCommand) printFamilies(report *movein.Report, out *terminal.Output) {
	for _, family := range report.Families {
		if family.Result == movein.Earlier && family.Reason == "" {
			continue
		}
		line := fmt.Sprintf("%-7s  %s  %s", family.Result, family.WorkflowID, family.WorkflowName)
		if family.SubWorkflows != nil {
			line += " with " + terminal.Count(len(family.SubWorkflows), "sub-workflow")
		}
		if family.Reason != "" {
			line += ": " + family.Reason
		}
		out.Line("%s", line)
	}
	summary := fmt.Sprintf("%d moved", report.Count(movein.Moved))
	if !c.Move {
		summary = fmt.Sprintf("%d can move", report.Count(movein.Movable))
	}
	summary += fmt.Sprintf(", %d moved earlier, %d left", report.Count(movein.Earlier), report.Count(movein.Left))
	if held := report.Count(movein.Held); held > 0 {
		summary += fmt.Sprintf(", %d held", held)
	}
	if !c.Move {
		summary += " (only a report: --move moves them)"
	}
	out.Line("%s", summary)
}
