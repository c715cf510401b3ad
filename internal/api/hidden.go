package api

import (
	"bytes"
	"errors"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/conceal"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/model"
)

// hidesCredentials spares a worker's routes, since a task must arrive whole. A run that one of them returns is streamed.
func (c *call) hidesCredentials() bool {
	return c.key != nil && c.key.Role != model.RoleAdmin && c.route.need.role != model.RoleWorker
}

// restoreHidden puts the stored credentials back into a body that was read with them hidden.
func (c *call) restoreHidden(decoded any, body []byte) error {
	if c.route.need.role.Includes(model.RoleOperator) && bytes.Contains(body, []byte(conceal.Stars)) {
		return c.restoreIn(decoded)
	}
	return nil
}

func (c *call) restoreIn(decoded any) error {
	switch value := decoded.(type) {
	case *[]*model.WorkflowDef:
		for _, def := range *value {
			if err := c.restoreIn(def); err != nil {
				return err
			}
		}
	case *model.WorkflowDef:
		return restore(value, func() (any, error) { return c.replacedWorkflow(value) })
	case *model.AlertRule:
		return restore(value, func() (any, error) { return c.Alerts.Rule(c.ctx, value.Name) })
	case *model.Schedule:
		return restore(value, func() (any, error) { return c.Schedules.Get(c.ctx, value.Name) })
	case *model.EventHandler:
		return restore(value, func() (any, error) { return c.Catalog.Handler(c.ctx, value.Name) })
	case *model.StartWorkflowRequest:
		// Nothing is stored for a start, so a hidden value is refused. Its input is data, and may hold anything.
		start := model.StartWorkflowRequest{Callbacks: value.Callbacks, WorkflowDef: value.WorkflowDef}
		return restore(&start, func() (any, error) { return nil, nil })
	}
	return nil
}

// replacedWorkflow returns the version that a definition replaces, or else the highest, which a new one is made from.
func (c *call) replacedWorkflow(def *model.WorkflowDef) (any, error) {
	view, err := c.Catalog.Fresh(c.ctx)
	if err != nil {
		return nil, err
	}
	stored, err := view.Workflow(c.ctx, def.Name, &def.Version)
	if errors.Is(err, fault.ErrNotFound) {
		return view.Workflow(c.ctx, def.Name, nil)
	}
	return stored, err
}

func restore[T any](value *T, load func() (any, error)) error {
	if value == nil {
		return nil
	}
	stored, err := load()
	if err != nil && !errors.Is(err, fault.ErrNotFound) {
		return err
	}
	old, err := wire.Encode(stored)
	if err != nil {
		return err
	}
	given, err := wire.Encode(value)
	if err != nil {
		return err
	}
	restored, err := conceal.Restore(given, old)
	if err != nil || bytes.Equal(restored, given) {
		return err
	}
	*value = *new(T)
	return wire.Decode(restored, value)
}
