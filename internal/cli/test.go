package cli

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/cli/definition"
	"github.com/attacca-engine/attacca/internal/cli/document"
	"github.com/attacca-engine/attacca/internal/cli/settings"
	"github.com/attacca-engine/attacca/internal/cli/suite"
	"github.com/attacca-engine/attacca/internal/cli/terminal"
	"github.com/attacca-engine/attacca/server"
)

type testCommand struct {
	Paths   []string       `arg:"" name:"path" predictor:"file" help:"Test files, or folders to look for them in."`
	With    []string       `placeholder:"PATH" sep:"none" predictor:"file" help:"More definitions to register for every test."`
	Only    *regexp.Regexp `name:"run" placeholder:"PATTERN" help:"Only the tests whose names match this regular expression."`
	JUnit   string         `name:"junit" placeholder:"FILE" predictor:"file" help:"Also write the results to this file, as JUnit XML."`
	Timeout time.Duration  `type:"duration" default:"30s" help:"The real time that one test may take; 0 is any."`
	JSON    bool           `help:"Print JSON."`
	settings.Scripts
}

func (c *testCommand) Run(ctx context.Context, out *terminal.Output) error {
	runner := &suite.Runner{With: c.With, Only: c.Only, Timeout: c.Timeout, Config: server.Config{
		AllowEnv: c.AllowEnv, Python: c.Python, ScriptTimeout: c.ScriptTimeout, ScriptMemory: c.ScriptMemory,
	}}
	suites, unreadable := suite.Find(c.Paths)
	var results []suite.Result
	report := func(more ...suite.Result) {
		for _, result := range more {
			if results = append(results, result); !c.JSON {
				printResult(result, out)
			}
		}
	}
	report(suite.Unreadable(definition.FindingsOf(unreadable))...)
	for _, s := range suites {
		more, err := runner.Run(ctx, s)
		if err != nil {
			return fmt.Errorf("%s: %w", s.Path(), err)
		}
		report(more...)
	}
	if results == nil {
		return fmt.Errorf("no test's name matches %s", c.Only)
	}
	return c.sumUp(results, out)
}

func printResult(result suite.Result, out *terminal.Output) {
	verdict := "ok  "
	if len(result.Problems) > 0 {
		verdict = "FAIL"
	}
	out.Line("%s  %s", verdict, strings.TrimPrefix(result.File+": "+result.Name, ": "))
	for _, problem := range result.Problems {
		for line := range strings.SplitSeq(problem.Error(), "\n") {
			out.Line("      %s", line)
		}
	}
}

func (c *testCommand) sumUp(results []suite.Result, out *terminal.Output) error {
	failed := 0
	for _, result := range results {
		failed += min(len(result.Problems), 1)
	}
	if c.JSON {
		out.JSON(results)
	} else {
		out.Line("%d passed, %d failed", len(results)-failed, failed)
	}
	if c.JUnit != "" {
		text, err := suite.JUnit(results)
		if err == nil {
			err = os.WriteFile(c.JUnit, text, 0o666)
		}
		if err != nil {
			return document.FileError(c.JUnit, err)
		}
	}
	if failed > 0 {
		return &exit{code: ExitFailure}
	}
	return nil
}
