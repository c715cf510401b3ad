package api

import (
	"context"

	"github.com/attacca-engine/attacca/internal/access/audit"
	"github.com/attacca-engine/attacca/internal/access/auth"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/task/outbound"
	"github.com/attacca-engine/attacca/model"
)

// Access says who may call. Without it anyone may do anything, and nothing is audited.
type Access struct {
	auth.Service
	// Audit is the default namespace's log, which also has the calls that belong to none.
	Audit    audit.Log
	Outbound outbound.Rules
	// TaskType returns the type of the task with an id.
	TaskType func(ctx context.Context, taskID string) (string, error)
}

// guard is a call's route.Guard: it holds the call to what its key may do, and writes the call's line of the audit log.
type guard struct {
	call *call
	// decoded is the body, once it has been read.
	decoded any
	audited *audit.Line
	// partForbidden is true if a part of the body was refused for what the key may not do.
	partForbidden bool
}

// admit finds the caller's key and namespace, which the path may have named. It refuses a key whose role there is below the route's.
func (g *guard) admit(named string) (err error) {
	c := g.call
	if c.Access != nil && !c.Route.Has(route.Public|route.Keyless) {
		if c.Caller, err = c.Access.Identify(c.request); err == nil && c.Caller == nil {
			err = checkOrigin(c.request, c.Access.NoAuth)
		}
		if err != nil {
			return err
		}
	}
	if err := g.chooseNamespace(named); err != nil {
		return err
	}
	if err := c.enterNamespace(named); err != nil {
		return err
	}
	if err := g.require(c.Route.Role, c.Route.Pattern); err != nil {
		return err
	}
	if c.Route.Has(route.SpansServer) && !c.Caller.ReachesAll(c.Route.Role) {
		return fault.New(errForbidden, "%s spans the server, so it needs the role %s in all namespaces, which %s lacks", c.Route.Pattern, c.Route.Role, c.Caller.Name())
	}
	return nil
}

// hasRole is true of every role while keys are off.
func (g *guard) hasRole(role model.Role) bool {
	return g.call.Key == nil || g.call.Key.Role.Includes(role)
}

func (g *guard) require(role model.Role, what string) error {
	if g.hasRole(role) {
		return nil
	}
	return fault.New(errForbidden, "%s needs the role %s, and the key %s has the role %s", what, role, g.call.Key.Name, g.call.Key.Role)
}

func (g *guard) RequireAdmin(what string) error {
	if g.call.Key == nil {
		return nil
	}
	if err := g.require(model.RoleAdmin, what); err != nil {
		return err
	}
	return g.beginAudit()
}

func (g *guard) RequireWorkerOf(taskID string) error {
	if err := g.require(model.RoleWorker, "reading for a task"); err != nil {
		return err
	}
	return g.CheckTask(taskID)
}

func (g *guard) RequireOperator(what string) error {
	if err := g.require(model.RoleOperator, what); err != nil {
		return err
	}
	return g.beginAudit()
}

func (g *guard) limitedToTaskTypes() bool { return g.call.Key != nil && len(g.call.Key.TaskTypes) > 0 }

// admitWorker holds a key with task types to them. A worker's route that names no type and no task is closed to it.
func (g *guard) admitWorker() error {
	c := g.call
	switch {
	case !g.limitedToTaskTypes(), c.Route.Role != model.RoleWorker:
		return nil
	case c.Route.Has(route.TaskInBody | route.LongPoll | route.TaskTypesInBody):
		return nil // checkBody and the handlers see to these
	case c.Route.Has(route.TaskInPath):
		return g.CheckTask(c.Text("taskId"))
	}
	return fault.New(errForbidden, "the key %s is limited to task types, so it must report on a task by its id", c.Key.Name)
}

func (g *guard) CheckTask(taskID string) error {
	if !g.limitedToTaskTypes() {
		return nil
	}
	taskType, err := g.call.taskType(taskID)
	if err != nil {
		return err
	}
	return g.CheckTaskType(taskType)
}

func (g *guard) CheckTaskType(taskType string) error {
	if key := g.call.Key; key != nil && !auth.WorksOn(key, taskType) {
		return fault.New(errForbidden, "the key %s may not work on tasks of type %.200q", key.Name, taskType)
	}
	return nil
}
