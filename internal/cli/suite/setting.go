package suite

import (
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/attacca-engine/attacca/internal/cli/connect"
	"github.com/attacca-engine/attacca/internal/cli/definition"
	"github.com/attacca-engine/attacca/internal/feature/testrun"
	"github.com/attacca-engine/attacca/internal/task"
	"github.com/attacca-engine/attacca/model"
)

// setting is what a file's tests have in common: its definitions, checked once.
type setting struct {
	plan    *definition.Plan
	outline *outline
	// events are those that a handler or a webhook is for.
	events []string
}

// prepare returns the setting of a suite, or else the problems of its definitions.
func (r *Runner) prepare(ctx context.Context, s *Suite) (_ *setting, problems []*Problem, err error) {
	contents, unreadable := definition.LoadAll(append(s.definitionPaths(), r.With...), nil)
	if unreadable != nil {
		return nil, problemsOf(s, definition.FindingsOf(unreadable)), nil
	}
	set := new(setting)
	definitions := definition.WithDummyCredentials(definition.WithoutTriggers(contents.Definitions))
	for _, d := range definitions {
		switch value := d.Value.(type) {
		case *model.EventHandler:
			if value.Active {
				set.events = append(set.events, value.Event)
			}
		case *model.Webhook:
			set.events = append(set.events, value.Event())
		}
	}
	rig := &testrun.Rig{Calls: func(task.Registry) task.Registry { return nil }}
	err = withPrivate(ctx, r.Config, newClock(time.Now()), rig, func(p *private) error {
		return p.clock.do(ctx, func() (err error) {
			if set.plan, err = definition.NewPlan(ctx, p.api, definitions); err != nil {
				return err
			}
			if problems = problemsOf(s, set.plan.Findings); problems != nil {
				return nil
			}
			if err := set.install(ctx, p.api, s); err != nil {
				return err
			}
			workflows, err := p.api.WorkflowDefs(ctx)
			if err != nil {
				return err
			}
			tasks, err := p.api.TaskDefs(ctx)
			set.outline = outlineOf(workflows, tasks...)
			return err
		})
	})
	if problem, ok := errors.AsType[*Problem](err); ok && ctx.Err() == nil {
		return nil, []*Problem{problem}, nil
	}
	return set, problems, err
}

func problemsOf(s *Suite, findings []definition.Finding) (problems []*Problem) {
	for _, f := range findings {
		switch {
		case f.Severity != definition.Error:
		case f.File == "":
			problems = append(problems, s.problem("definitions", "%s", f.Message))
		default:
			problems = append(problems, &Problem{File: f.File, Line: f.Line, Column: f.Column, Path: f.Path, Message: f.Message})
		}
	}
	return problems
}

// install gives a new server all that the suite needs.
func (set *setting) install(ctx context.Context, api *connect.Server, s *Suite) error {
	for section, values := range map[string]map[string]string{"secrets": s.Secrets, "environment": s.Environment} {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if _, err := api.Do(ctx, http.MethodPut, []string{section, name}, nil, []byte(values[name])); err != nil {
				return s.problem(section+"."+name, "%v", api.Reword(ctx, err))
			}
		}
	}
	if err := set.plan.Apply(ctx, api, func(definition.Change) {}); err != nil {
		return s.problem("definitions", "%v", err)
	}
	return nil
}

// Unreadable turns the faults that Find has met into failed results, so that a report shows them.
func Unreadable(faults []definition.Finding) (results []Result) {
	for _, f := range faults {
		if len(results) == 0 || results[len(results)-1].File != f.File {
			results = append(results, Result{File: f.File, Name: "(cannot be read)"})
		}
		last := &results[len(results)-1]
		last.Problems = append(last.Problems, &Problem{File: f.File, Line: f.Line, Column: f.Column, Message: f.Message})
	}
	return results
}
