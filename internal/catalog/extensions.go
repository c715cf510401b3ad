package catalog

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/lang/extension"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// withExtensions returns what to store for a draft: its value, with the extensions that its JSON does not name.
// versions are the stored documents of its name. It must be called inside an edit.
func (c *Catalog) withExtensions(ctx context.Context, d draft, versions []store.Document, written any) (any, error) {
	if written == nil || len(versions) == 0 {
		return d.value, nil
	}
	switch given := d.value.(type) {
	case *model.WorkflowDef:
		stored, err := origin(given, versions, written)
		if err != nil {
			return nil, err
		}
		kept := extension.Keep(given, stored, written)
		if stored != nil && createTimeIn(written) == stored.CreateTime { // one that was built in code has the tasks that its author meant
			kept = extension.KeepInTasks(kept, stored, written)
		}
		return checkKept(ctx, c, given, kept, validate.Workflow)
	case *model.TaskDef:
		return keep(ctx, c, given, versions[0], written, validate.TaskDef)
	case *model.EventHandler:
		return keep(ctx, c, given, versions[0], written, validate.Handler)
	}
	return d.value, nil
}

func keep[T any](ctx context.Context, c *Catalog, given *T, old store.Document, written any, rules func(*T, validate.Options) fault.Violations) (*T, error) {
	stored, err := decode[T](old)
	if err != nil {
		return nil, err
	}
	return checkKept(ctx, c, given, extension.Keep(given, stored, written), rules)
}

// checkKept validates again, since a kept field may not fit the new ones.
func checkKept[T any](ctx context.Context, c *Catalog, given, kept *T, rules func(*T, validate.Options) fault.Violations) (*T, error) {
	if kept == given {
		return given, nil
	}
	return kept, c.check(ctx, func(options validate.Options) fault.Violations { return rules(kept, options) })
}

// origin returns what a workflow takes its extensions from: the version that it replaces, or else the one that it is a copy of,
// which its createTime gives away. Any other new version takes only the masked fields of the one before it.
// So it reveals nothing, and gets no callback or sharing that its author has left out.
func origin(given *model.WorkflowDef, versions []store.Document, written any) (*model.WorkflowDef, error) {
	at, present := findVersion(versions, given.Version)
	if present {
		return decode[model.WorkflowDef](versions[at])
	}
	if createTime := createTimeIn(written); createTime != 0 {
		for _, document := range slices.Backward(versions) {
			if stored, err := decode[model.WorkflowDef](document); err != nil || stored.CreateTime == createTime {
				return stored, err
			}
		}
	}
	if at == 0 {
		return nil, nil
	}
	previous, err := decode[model.WorkflowDef](versions[at-1])
	masked := *given
	masked.MaskedFields = model.Value(previous).MaskedFields
	return &masked, err
}

// mayBeStripped reports whether a refusal may be only for what an SDK has dropped from a copy, such as a DAG's members.
func mayBeStripped(ctx context.Context, refusal error, drafts []draft) (copied bool) {
	for i, d := range drafts {
		if _, isWorkflow := d.value.(*model.WorkflowDef); !isWorkflow || d.name == "" || len(validate.Name("name", d.name)) > 0 {
			return false
		}
		copied = copied || createTimeIn(extension.Written(ctx, i)) != 0
	}
	return copied && errors.Is(refusal, fault.ErrInvalid)
}

func createTimeIn(written any) int64 {
	createTime, _ := jsonv.AsInt(jsonv.Get(written, "createTime"))
	return createTime
}

// findVersion searches documents in rising order.
func findVersion(versions []store.Document, version int) (at int, present bool) {
	return slices.BinarySearchFunc(versions, version, func(document store.Document, version int) int { return cmp.Compare(document.Version, version) })
}
