package definition

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/script"
	"github.com/attacca-engine/attacca/model"
)

// Check finds errors and warnings without a server, whose settings --python and --allow-env it is told.
func Check(ctx context.Context, definitions []*Definition, python bool, allowEnv []string) ([]Finding, error) {
	c := newChecker(ctx, definitions)
	defer c.scripts.Close()
	c.options.Python = python
	c.options.ServerVariable = func(name string) bool { return slices.Contains(allowEnv, name) }
	var findings []Finding
	for _, d := range definitions {
		findings = append(findings, c.check(d)...)
	}
	return findings, c.failure
}

// variableName is how the variables of an environment are usually spelled, and task references seldom.
var variableName = regexp.MustCompile(`^[A-Z][A-Z0-9_]*$`)

type checker struct {
	options validate.Options
	scripts *script.Pool
	// failure is why a script could not be checked, which is no fault of the script.
	failure error
}

// newChecker starts out trusting that the server has whatever settings the definitions need.
func newChecker(ctx context.Context, known []*Definition) *checker {
	tasks := taskDefs(known)
	c := &checker{scripts: script.NewPool(script.Options{})}
	compiles := func(language eval.Language) func(string) error {
		return func(source string) error {
			err := c.scripts.Check(ctx, language, source)
			if _, ownFault := errors.AsType[*eval.Error](err); ownFault || err == nil {
				return err
			}
			c.failure = fmt.Errorf("check a script: %w", err)
			return nil
		}
	}
	workflows := workflowDefs(known)
	c.options = validate.Options{
		TaskDef:        func(name string) *model.TaskDef { return tasks[name] },
		Workflows:      workflows,
		Sinks:          sinks(known),
		CheckScript:    compiles(eval.JavaScript),
		CheckSchema:    compiles(eval.Schema),
		Python:         true,
		ServerVariable: variableName.MatchString,
		HasWorkflow: func(name string, version *int) bool {
			return slices.ContainsFunc(workflows, func(def *model.WorkflowDef) bool {
				return def.Name == name && (version == nil || def.Version == *version)
			})
		},
		LatestWorkflow: func(name string) (latest *model.WorkflowDef) {
			for _, def := range workflows {
				if def.Name == name && (latest == nil || def.Version > latest.Version) {
					latest = def
				}
			}
			return latest
		},
		ReviewScript: func(language eval.Language, source string) eval.Review {
			review, err := c.scripts.Review(ctx, language, source)
			if err != nil {
				c.failure = fmt.Errorf("check a script: %w", err)
			}
			return review
		},
	}
	return c
}

func (c *checker) check(d *Definition) []Finding {
	violations, warnings := d.Kind.check(d.Value, d.written, c.options)
	findings := slice.Map(violations, func(v fault.Violation) Finding { return d.finding(Error, v.Path, v.Message) })
	for _, warning := range warnings {
		findings = append(findings, d.finding(Warning, warning.Path, warning.Message))
	}
	return findings
}
