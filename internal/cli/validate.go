package cli

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/attacca-engine/attacca/internal/cli/definition"
	"github.com/attacca-engine/attacca/internal/cli/suite"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
)

type validateCommand struct {
	Paths    []string `arg:"" name:"path" predictor:"file" help:"JSON or YAML files, folders of them, or - for standard input."`
	Strict   bool     `help:"Fail on warnings too."`
	AllowEnv []string `env:"ATTACCA_ALLOW_ENV" placeholder:"NAME" help:"The server's --allow-env."`
	Python   string   `env:"ATTACCA_PYTHON" placeholder:"PATH" help:"The server's --python. It is not run."`
	JSON     bool     `help:"Print JSON."`
}

type validation struct {
	Definitions int                  `json:"definitions"`
	Errors      int                  `json:"errors"`
	Warnings    int                  `json:"warnings"`
	Findings    []definition.Finding `json:"findings"`
}

func (c *validateCommand) Run(ctx context.Context, stdin io.Reader, out *terminal.Output) error {
	contents, unreadable := definition.LoadAll(c.Paths, stdin)
	definitions := contents.Definitions
	if len(definitions)+len(contents.Tests) == 0 && unreadable == nil {
		return definition.NoneIn(c.Paths)
	}
	_, malformed := suite.Read(contents.Tests)
	findings, err := definition.Check(ctx, definitions, c.Python != "", c.AllowEnv)
	if err != nil {
		return err
	}
	findings = slices.Concat(definition.FindingsOf(unreadable), definition.FindingsOf(errors.Join(malformed...)), findings)
	result := validation{
		Definitions: len(definitions),
		Errors:      definition.CountOf(findings, definition.Error),
		Warnings:    definition.CountOf(findings, definition.Warning),
		Findings:    findings,
	}
	if c.JSON {
		out.JSON(result)
	} else {
		for _, finding := range findings {
			out.Line("%s", finding)
		}
		out.Line("%s, %s, %s", terminal.Count(result.Definitions, "definition"),
			terminal.Count(result.Errors, "error"), terminal.Count(result.Warnings, "warning"))
	}
	if result.Errors > 0 || c.Strict && result.Warnings > 0 {
		return errors.New("validation failed")
	}
	return nil
}
