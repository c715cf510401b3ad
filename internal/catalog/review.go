package catalog

import (
	"context"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

type reviewRules[T any] func(*T, validate.Options) (fault.Violations, []validate.Warning)

// review lists the errors and likely mistakes in a document's JSON. It fails only if it cannot tell.
func review[T any](ctx context.Context, c *Catalog, written []byte, rules reviewRules[T]) (model.Review, error) {
	var found model.Review
	value := new(T)
	if unreadable := wire.Decode(written, value); unreadable != nil {
		found.Errors = []model.ValidationError{{Message: unreadable.Error()}}
		return found, nil //nolint:nilerr // that it cannot be read is the finding
	}
	err := c.check(ctx, func(options validate.Options) fault.Violations {
		violations, warnings := rules(value, options)
		found.Errors = slice.Map(violations, func(v fault.Violation) model.ValidationError { return model.ValidationError(v) })
		found.Warnings = warnings
		return nil
	})
	return found, err
}

// reviewAmongWorkflows is review for rules that look up the registered workflows.
func reviewAmongWorkflows[T any](ctx context.Context, c *Catalog, written []byte, rules reviewRules[T]) (model.Review, error) {
	documents, err := c.all(ctx, store.WorkflowDefs)
	if err != nil {
		return model.Review{}, err
	}
	workflows := make([]*model.WorkflowDef, len(documents))
	for i, document := range documents {
		if workflows[i], err = decode[model.WorkflowDef](document); err != nil {
			return model.Review{}, err
		}
	}
	return review(ctx, c, written, func(value *T, options validate.Options) (fault.Violations, []validate.Warning) {
		options.Workflows = workflows
		return rules(value, options)
	})
}

// ReviewWorkflow lists the errors and likely mistakes in a definition's JSON. It fails only if it cannot tell.
func (c *Catalog) ReviewWorkflow(ctx context.Context, written []byte) (model.Review, error) {
	return review(ctx, c, written, func(def *model.WorkflowDef, options validate.Options) (fault.Violations, []validate.Warning) {
		return validate.Workflow(def, options), append(validate.IgnoredFields[model.WorkflowDef](written), validate.Warnings(def, options)...)
	})
}

// ReviewTaskDef is ReviewWorkflow for a task definition.
func (c *Catalog) ReviewTaskDef(ctx context.Context, written []byte) (model.Review, error) {
	return review(ctx, c, written, func(def *model.TaskDef, options validate.Options) (fault.Violations, []validate.Warning) {
		return validate.TaskDef(def, options), append(validate.IgnoredFields[model.TaskDef](written), validate.TaskDefWarnings(def, options)...)
	})
}

// ReviewHandler is ReviewWorkflow for an event handler. Sinks are the events that something other than a workflow emits.
func (c *Catalog) ReviewHandler(ctx context.Context, written []byte, sinks []string) (model.Review, error) {
	return reviewAmongWorkflows(ctx, c, written, func(handler *model.EventHandler, options validate.Options) (fault.Violations, []validate.Warning) {
		options.Sinks = sinks
		return validate.Handler(handler, options), append(validate.IgnoredFields[model.EventHandler](written), validate.HandlerWarnings(handler, options)...)
	})
}

// ReviewSchedule is ReviewWorkflow for a schedule.
func (c *Catalog) ReviewSchedule(ctx context.Context, written []byte) (model.Review, error) {
	return reviewAmongWorkflows(ctx, c, written, func(schedule *model.Schedule, options validate.Options) (fault.Violations, []validate.Warning) {
		warnings := slices.Concat(validate.IgnoredFields[model.Schedule](written), validate.ScheduleWarnings(schedule))
		if start := model.Value(schedule.StartWorkflowRequest); start.WorkflowDef == nil {
			warnings = append(warnings, validate.UnknownWorkflow("startWorkflowRequest.name", start.Name, start.Version, options)...)
		}
		return validate.Schedule(schedule, options), warnings
	})
}

// ReviewAlertRule is ReviewWorkflow for an alert rule.
func (c *Catalog) ReviewAlertRule(ctx context.Context, written []byte) (model.Review, error) {
	return reviewAmongWorkflows(ctx, c, written, func(rule *model.AlertRule, options validate.Options) (fault.Violations, []validate.Warning) {
		unknown := validate.UnknownWorkflow("workflowName", rule.WorkflowName, nil, options)
		return append(validate.AlertRule(rule), validate.AlertSink(rule, options)...), append(validate.AlertRuleWarnings(rule), unknown...)
	})
}
