package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/definition"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
)

type importCommand struct {
	From   connect.Server `required:"" placeholder:"URL" help:"The Conductor server. Only --move writes to it."`
	DryRun bool           `help:"Check and report, but write nothing."`
	importRunsFlags
	target
}

// everywhere is what differs without showing in any definition.
var everywhere = []string{
	"runs are not copied: let the open ones finish on Conductor, or see --runs",
	"a start request's idempotencyKey is enforced",
	"workers get the task of the highest priority first, then the oldest",
	"a timeout fires when it is due, not at the next sweep",
}

func (c *importCommand) Run(ctx context.Context, out *terminal.Output) error {
	if c.From.Address == c.Server.Address {
		return fmt.Errorf("--from and --server are both %s; name the Attacca server with --server", c.From.Address)
	}
	if c.Runs {
		return c.importRuns(ctx, out)
	}
	definitions, unreadable, err := c.read(ctx, definition.Kinds...)
	if err != nil {
		return err
	}
	plan, err := definition.NewPlan(ctx, &c.Server, definitions)
	if err != nil {
		return err
	}
	// Warnings are left to validate: these definitions already run as their authors know them.
	refusals := slices.DeleteFunc(plan.Findings, func(f definition.Finding) bool { return f.Severity != definition.Error })
	plan.Findings = slices.Concat(slice.Map(unreadable, unreadableDefinition.finding), refusals, definition.Differences(definitions))
	for _, message := range everywhere {
		plan.Findings = append(plan.Findings, definition.Finding{Severity: definition.Difference, Message: message})
	}

	result, err := c.apply(ctx, plan, c.DryRun, out)
	if c.JSON {
		out.JSON(result)
	} else {
		out.Line("")
		for _, finding := range result.Findings {
			out.Line("%s", finding)
		}
	}
	if missed := len(unreadable) + plan.Count(definition.Refused); missed > 0 && err == nil {
		return fmt.Errorf("%s cannot be copied", terminal.Count(missed, "definition"))
	}
	return err
}

// read passes over a definition that it cannot decode, so that one does not hold up the rest.
func (c *importCommand) read(ctx context.Context, kinds ...*definition.Kind) (definitions []*definition.Definition, unreadable []unreadableDefinition, _ error) {
	for _, kind := range kinds {
		stored, err := kind.Fetch(ctx, &c.From)
		if err != nil {
			return nil, nil, err
		}
		for _, data := range stored {
			if d, err := kind.Decode(data); err != nil {
				unreadable = append(unreadable, unreadableDefinition{kind, jsonv.Text(jsonv.NewDoc(data), "name"), err})
			} else {
				definitions = append(definitions, d)
			}
		}
	}
	return definitions, unreadable, nil
}

type unreadableDefinition struct {
	kind  *definition.Kind
	name  string
	cause error
}

func (u unreadableDefinition) finding() definition.Finding {
	return definition.Finding{Severity: definition.Error, Definition: fmt.Sprintf("%s %q", u.kind.Noun, u.name), Message: u.cause.Error()}
}
