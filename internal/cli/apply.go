package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/attacca-engine/attacca/internal/cli/definition"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/model"
)

type applyCommand struct {
	planning
	DryRun bool `help:"Check and report, but write nothing."`
	Force  bool `help:"Prune even if the files look like the wrong ones."`
}

// planning is the arguments that apply and diff share.
type planning struct {
	Paths  []string `arg:"" name:"path" predictor:"file" help:"JSON or YAML files, folders of them, or - for standard input."`
	Prune  bool     `help:"Delete the definitions that the files lack, within --namespace or --prefix."`
	Prefix *string  `help:"Prune only the definitions whose names start with this."`
	target
}

func (c *applyCommand) Run(ctx context.Context, stdin io.Reader, out *terminal.Output) error {
	plan, err := c.plan(ctx, stdin, out, c.DryRun)
	if err != nil {
		return err
	}
	doubt := plan.Doubt(c.Paths, model.Value(c.Prefix))
	refused := doubt != nil && !c.Force
	for _, planned := range plan.Changes {
		if planned.Action == definition.Deleted && (refused || !c.DryRun) {
			out.Note("to delete: %s", planned.Definition)
		}
	}
	if refused {
		return fmt.Errorf("nothing was written: %w. If %s should go, add --force", doubt, terminal.Count(plan.Count(definition.Deleted), "definition"))
	}
	result, err := c.apply(ctx, plan, c.DryRun, out)
	if c.JSON {
		out.JSON(result)
	}
	return err
}

// plan fails if any definition would be refused.
func (c *planning) plan(ctx context.Context, stdin io.Reader, out *terminal.Output, dryRun bool) (*definition.Plan, error) {
	switch {
	case c.Prefix != nil && *c.Prefix == "": // as from a variable that is not set
		return nil, &exit{ExitUsage, errors.New("--prefix is empty: to prune a whole namespace, leave it out")}
	case c.Prefix != nil && !c.Prune:
		return nil, &exit{ExitUsage, errors.New("--prefix bounds --prune, and has no effect without it")}
	case c.Prune && c.Prefix == nil && c.Server.NamedNamespace() == "":
		return nil, &exit{ExitUsage, errors.New("--prune needs a --prefix or a --namespace to stay within; that may be default")}
	}
	definitions, unreadable := definition.Load(c.Paths, stdin)
	if unreadable != nil {
		return nil, c.refuse(report{DryRun: dryRun, Findings: definition.FindingsOf(unreadable)}, out)
	}
	plan, err := definition.NewPlan(ctx, &c.Server, definitions)
	if err != nil {
		return nil, err
	}
	if plan.Count(definition.Refused) > 0 {
		return nil, c.refuse(report{DryRun: dryRun, Findings: plan.Findings}, out)
	}
	if c.Prune {
		err = plan.Prune(ctx, &c.Server, model.Value(c.Prefix))
	}
	noteFindings(plan.Findings, out)
	return plan, err
}

func noteFindings(findings []definition.Finding, out *terminal.Output) {
	for _, finding := range findings {
		out.Note("%s", finding)
	}
}

func (c *planning) refuse(result report, out *terminal.Output) error {
	noteFindings(result.Findings, out)
	if c.JSON {
		out.JSON(result)
	}
	return fmt.Errorf("nothing was written: %s", terminal.Count(definition.CountOf(result.Findings, definition.Error), "error"))
}

// report is the JSON of apply, diff and import.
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
	Reason  string            `json:"reason,omitzero"`
	Diff    string            `json:"diff,omitzero"`
}

func changeOf(c definition.Change) change {
	return change{Action: c.Action, Kind: c.Kind.Noun, Name: c.Name, Version: c.Version, Reason: c.Reason}
}

func describeChange(c definition.Change) string {
	return strings.TrimSuffix(fmt.Sprintf("%-9s  %s: %s", c.Action, c.Definition, c.Reason), ": ")
}

const dryRunRemark = " (a dry run: nothing was written)"

// apply applies a plan, with a line for each change unless JSON is wanted. After a failure the report has what was done.
func (t *target) apply(ctx context.Context, plan *definition.Plan, dryRun bool, out *terminal.Output) (report, error) {
	result := report{DryRun: dryRun, Findings: plan.Findings}
	line := out.Line
	if t.JSON {
		line = func(string, ...any) {}
	}
	done := func(c definition.Change) {
		result.Changes = append(result.Changes, changeOf(c))
		line("%s", describeChange(c))
	}
	summary := fmt.Sprintf("%d created, %d updated, %d unchanged",
		plan.Count(definition.Created), plan.Count(definition.Updated), plan.Count(definition.Unchanged))
	if deleted, kept := plan.Count(definition.Deleted), plan.Count(definition.Kept); deleted+kept > 0 {
		summary += fmt.Sprintf(", %d deleted, %d kept", deleted, kept)
	}
	if dryRun {
		for _, c := range plan.Changes {
			done(c)
		}
		summary += dryRunRemark
	} else if err := plan.Apply(ctx, &t.Server, done); err != nil {
		return result, fmt.Errorf("%w; the same command again does the rest", err)
	}
	line("%s", summary)
	return result, nil
}
