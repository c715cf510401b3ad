package api

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/attacca-engine/attacca/internal/access/audit"
	"github.com/attacca-engine/attacca/internal/access/auth"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/task/outbound"
	"github.com/attacca-engine/attacca/model"
)

// Access says who may call. Without it anyone may do anything, and nothing is audited.
type Access struct {
	Keys  *auth.Keyring
	Audit audit.Log
	// NoAuth ignores the keys, and lets the server be reached under any host name.
	NoAuth   bool
	Outbound outbound.Rules
	// TaskType returns the type of the task with an id.
	TaskType func(ctx context.Context, taskID string) (string, error)
}

var (
	errNoKey     = errors.New("no valid key")
	errForbidden = errors.New("forbidden")
)

func (a *Access) keysOn() bool { return a != nil && !a.NoAuth && a.Keys.On() }

// admit finds the caller's key, and refuses one whose role is below the route's.
func (c *call) admit() (err error) {
	if c.Access == nil || c.route.need.public {
		return nil
	}
	if secret := secretIn(c.request.Header); secret != "" && !c.Access.NoAuth {
		if c.key, err = c.Access.Keys.Find(c.ctx, secret); err != nil {
			return err
		}
		if c.key == nil && c.Access.keysOn() {
			return fault.New(errNoKey, "the key is not valid, or has been revoked")
		}
	}
	switch {
	case c.key != nil:
		return c.require(c.route.need.role, c.route.pattern)
	case c.Access.keysOn():
		return fault.New(errNoKey, "this server needs a key: send it as Authorization: Bearer KEY, or set ATTACCA_KEY for the command line")
	}
	return checkOrigin(c.request, c.Access.NoAuth)
}

// secretIn also reads the header in which Conductor's SDKs send their token.
func secretIn(header http.Header) string {
	if scheme, secret, _ := strings.Cut(header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(secret)
	}
	return header.Get("X-Authorization")
}

func (c *call) require(role model.Role, what string) error {
	if c.key == nil || c.key.Role.Includes(role) {
		return nil
	}
	return fault.New(errForbidden, "%s needs the role %s, and the key %s has the role %s", what, role, c.key.Name, c.key.Role)
}

// keyName is empty while keys are off.
func (c *call) keyName() string {
	if c.key == nil {
		return ""
	}
	return c.key.Name
}

func (c *call) limited() bool { return c.key != nil && len(c.key.TaskTypes) > 0 }

// admitWorker holds a key with task types to them. A worker's route that names no type and no task is closed to it.
func (c *call) admitWorker() error {
	if !c.limited() || c.route.need.role != model.RoleWorker {
		return nil
	}
	_, namedInBody := c.route.body.(model.TaskResult)
	switch {
	case namedInBody, c.route.polls():
		return nil // judge and poll see to these
	case c.route.index("taskId") >= 0:
		return c.admitTask(c.text("taskId"))
	}
	return fault.New(errForbidden, "the key %s is limited to task types, so it must report on a task by its id", c.key.Name)
}

func (c *call) admitTask(taskID string) error {
	if !c.limited() {
		return nil
	}
	taskType, err := c.Access.TaskType(c.ctx, taskID)
	if err != nil {
		return err
	}
	return c.admitTaskType(taskType)
}

func (c *call) admitTaskType(taskType string) error {
	if c.key == nil || auth.WorksOn(c.key, taskType) {
		return nil
	}
	return fault.New(errForbidden, "the key %s may not work on tasks of type %.200q", c.key.Name, taskType)
}
