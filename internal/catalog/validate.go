package catalog

import (
	"context"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/model"
)

// ValidateStart returns the request's violations, if any. It does no I/O unless the request holds a definition.
func (c *Catalog) ValidateStart(ctx context.Context, request *model.StartWorkflowRequest) error {
	if request.WorkflowDef == nil {
		return validate.StartRequest(request, validate.Options{Grants: c.Grants()}).Err()
	}
	return c.check(ctx, func(options validate.Options) fault.Violations { return validate.StartRequest(request, options) })
}

// ValidateWorkflow returns the definition's violations, if any.
func (c *Catalog) ValidateWorkflow(ctx context.Context, def *model.WorkflowDef) error {
	return c.check(ctx, func(options validate.Options) fault.Violations { return validate.Workflow(def, options) })
}

// check applies rules that may look up other definitions. If a look-up
// fails, that is the error: the violations might only be its consequence.
func (c *Catalog) check(ctx context.Context, rules func(validate.Options) fault.Violations) error {
	var options validate.Options
	if c.options.Validation != nil {
		options = c.options.Validation(ctx)
	}
	options.Grants, options.OlderKinds = c.Grants(), c.olderKinds()
	var view *View
	var failure error
	readable := func() bool {
		if view == nil && failure == nil {
			view, failure = c.Fresh(ctx)
		}
		return failure == nil
	}
	options.TaskDef = func(name string) (def *model.TaskDef) {
		if readable() {
			def, failure = view.TaskDef(ctx, name)
		}
		return def
	}
	workflow := func(name string, version *int) *model.WorkflowDef {
		if !readable() || len(validate.Name("name", name)) > 0 {
			return nil
		}
		def, err := view.Workflow(ctx, name, version)
		if !errors.Is(err, fault.ErrNotFound) {
			failure = err
		}
		return def
	}
	options.HasWorkflow = func(name string, version *int) bool { return workflow(name, version) != nil }
	options.LatestWorkflow = func(name string) *model.WorkflowDef { return workflow(name, nil) }
	violations := rules(options)
	if failure != nil {
		return failure
	}
	return violations.Err()
}

// ValidateSkills returns the violations of each skill.
func (c *Catalog) ValidateSkills(ctx context.Context, skills []*model.Skill) ([]fault.Violations, error) {
	each := make([]fault.Violations, len(skills))
	return each, c.check(ctx, func(options validate.Options) fault.Violations {
		for i, skill := range skills {
			each[i] = validate.Skill(skill, options)
		}
		return nil
	})
}

// SkillWarnings lists the likely mistakes in a valid skill.
func (c *Catalog) SkillWarnings(ctx context.Context, skill *model.Skill) (warnings []validate.Warning, err error) {
	err = c.check(ctx, func(options validate.Options) fault.Violations {
		warnings = validate.SkillWarnings(skill, options)
		return nil
	})
	return warnings, err
}

// ValidateSchedule returns the schedule's violations, if any. Schedules are not kept in the catalog.
func (c *Catalog) ValidateSchedule(ctx context.Context, schedule *model.Schedule) error {
	return c.check(ctx, func(options validate.Options) fault.Violations { return validate.Schedule(schedule, options) })
}
