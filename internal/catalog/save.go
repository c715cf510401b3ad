package catalog

import (
	"context"
	"fmt"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/extension"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// SaveWorkflow validates and stores a definition. Unless overwrite is set, an existing version is a fault.ErrConflict.
func (c *Catalog) SaveWorkflow(ctx context.Context, def *model.WorkflowDef, overwrite bool) error {
	draft := workflowDraft(*def)
	if !overwrite {
		draft.ifPresent = fault.Conflict("Workflow with %s.%d already exists", def.Name, def.Version)
	}
	return c.saveUnless(ctx, c.ValidateWorkflow(ctx, def), store.WorkflowDefs, draft)
}

// SaveWorkflows validates and stores or replaces definitions: all or none.
func (c *Catalog) SaveWorkflows(ctx context.Context, defs []*model.WorkflowDef) error {
	return saveAll(ctx, c, store.WorkflowDefs, defs, validate.Workflow, workflowDraft)
}

// SaveTaskDefs validates and stores or replaces task definitions: all or none.
func (c *Catalog) SaveTaskDefs(ctx context.Context, defs []*model.TaskDef) error {
	return saveAll(ctx, c, store.TaskDefs, defs, validate.TaskDef, taskDraft)
}

// maxViolations keeps the answer to a long list of broken definitions from outgrowing the list.
const maxViolations = 1000

func saveAll[T any](ctx context.Context, c *Catalog, kind store.Kind, defs []*T, rules func(*T, validate.Options) fault.Violations, draftOf func(T) draft) error {
	if len(defs) == 0 {
		return fault.Violations{{Path: "[]", Message: "the list of definitions must not be empty"}}.Err()
	}
	err := c.check(ctx, func(options validate.Options) (all fault.Violations) {
		for i := 0; i < len(defs) && len(all) < maxViolations; i++ {
			all = append(all, validate.Prefix(fmt.Sprintf("[%d]", i), rules(defs[i], options))...)
		}
		return all
	})
	return c.saveUnless(ctx, err, kind, slice.Map(defs, func(def *T) draft { return draftOf(*def) })...)
}

// saveUnless saves drafts if there is no refusal of them, or if the fields that they keep make them valid after all.
func (c *Catalog) saveUnless(ctx context.Context, refusal error, kind store.Kind, drafts ...draft) error {
	if refusal != nil && !mayBeStripped(ctx, refusal, drafts) {
		return refusal
	}
	for i := range drafts {
		drafts[i].refusal = refusal
	}
	return c.save(ctx, kind, drafts...)
}

// ReplaceTaskDef validates and stores a task definition that must already exist.
func (c *Catalog) ReplaceTaskDef(ctx context.Context, def *model.TaskDef) error {
	if err := c.check(ctx, func(options validate.Options) fault.Violations { return validate.TaskDef(def, options) }); err != nil {
		return err
	}
	draft := taskDraft(*def)
	draft.ifAbsent = noTaskDef(def.Name)
	return c.save(ctx, store.TaskDefs, draft)
}

// DeleteWorkflow removes one version. Runs already started keep their own copy.
func (c *Catalog) DeleteWorkflow(ctx context.Context, name string, version int) error {
	return c.remove(ctx, store.WorkflowDefs, name, version, noWorkflow(name, &version))
}

// DeleteTaskDef removes a task definition.
func (c *Catalog) DeleteTaskDef(ctx context.Context, name string) error {
	return c.remove(ctx, store.TaskDefs, name, 0, noTaskDef(name))
}

// identity tells the definitions of one kind apart.
type identity struct {
	name    string
	version int
}

// draft is a private copy of a definition that is about to be saved.
type draft struct {
	identity
	value               any
	audit               *model.Audit // inside value
	ifPresent, ifAbsent error
	// refusal, unless nil, is that of a workflow as it was sent, or of the list that it came in.
	refusal error
}

func workflowDraft(def model.WorkflowDef) draft {
	return draft{identity: identity{def.Name, def.Version}, value: &def, audit: &def.Audit}
}

func taskDraft(def model.TaskDef) draft {
	return draft{identity: identity{name: def.Name}, value: &def, audit: &def.Audit}
}

// save sets createTime on a first save and updateTime on each later one, whatever times were sent.
func (c *Catalog) save(ctx context.Context, kind store.Kind, drafts ...draft) error {
	return c.write(ctx, func() (put, _ []store.Document, _ error) {
		existing, err := c.existing(ctx, kind, drafts)
		if err != nil {
			return nil, nil, err
		}
		now := c.options.Now()
		for i, draft := range drafts {
			if err := c.checkETag(ctx, kind, draft.name); err != nil {
				return nil, nil, err
			}
			if err := draft.stamp(existing[draft.name], now); err != nil {
				return nil, nil, err
			}
			value, err := c.withExtensions(ctx, draft, existing[draft.name], extension.Written(ctx, i))
			if err != nil {
				return nil, nil, err
			}
			if draft.refusal != nil && value == draft.value && c.ValidateWorkflow(ctx, value.(*model.WorkflowDef)) != nil {
				return nil, nil, draft.refusal
			}
			body, err := wire.Encode(value)
			if err != nil {
				return nil, nil, fmt.Errorf("save %s %q: %w", kind, draft.name, err)
			}
			put = append(put, store.Document{Kind: kind, Name: draft.name, Version: draft.version, Body: body})
		}
		return put, nil, nil
	})
}

func (d draft) stamp(versions []store.Document, now int64) error {
	at, present := findVersion(versions, d.version)
	if !present {
		d.audit.CreateTime, d.audit.UpdateTime = now, 0
		return d.ifAbsent
	}
	if d.ifPresent != nil {
		return d.ifPresent
	}
	audit, err := decode[model.Audit](versions[at])
	if err != nil {
		return err
	}
	d.audit.CreateTime, d.audit.UpdateTime = audit.CreateTime, now
	return nil
}

// manyDrafts is the size from which a batch reads its whole kind at once. A query
// for each name would take so long that other writers always came first.
const manyDrafts = 8

// existing returns the stored versions, in rising order, of at least the drafts' names.
func (c *Catalog) existing(ctx context.Context, kind store.Kind, drafts []draft) (found map[string][]store.Document, err error) {
	found = map[string][]store.Document{}
	if len(drafts) >= manyDrafts {
		documents, err := c.all(ctx, kind)
		for _, document := range documents {
			found[document.Name] = append(found[document.Name], document)
		}
		return found, err
	}
	for _, draft := range drafts {
		if found[draft.name], err = c.versions(ctx, kind, draft.name); err != nil {
			return nil, err
		}
	}
	return found, nil
}
