package api

import (
	"cmp"
	"slices"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/etag"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// editable is a thing whose edits can be made conditional.
type editable struct {
	// read answers with the ETag, and writes take If-Match and If-None-Match.
	read   string
	writes []string
	tag    func(*call) (string, error)
	// editor is the lowest role that is given the ETag. It is a hash, so it could confirm a guess at a hidden value.
	editor model.Role
}

func inCatalog(kind store.Kind, param string) func(*call) (string, error) {
	return func(c *call) (string, error) { return c.Catalog.ETag(c.ctx, kind, c.text(param)) }
}

func scheduleTag(c *call) (string, error) { return c.Schedules.ETag(c.ctx, c.text("name")) }

var editables = []editable{
	{"GET /api/metadata/workflow/{name}",
		[]string{"POST /api/metadata/workflow", "PUT /api/metadata/workflow", "DELETE /api/metadata/workflow/{name}/{version}"},
		inCatalog(store.WorkflowDefs, "name"), model.RoleAdmin},
	{"GET /api/metadata/taskdefs/{name}",
		[]string{"POST /api/metadata/taskdefs", "PUT /api/metadata/taskdefs", "DELETE /api/metadata/taskdefs/{name}"},
		inCatalog(store.TaskDefs, "name"), model.RoleViewer},
	{"GET /api/event/handler/{name}", []string{"POST /api/event", "PUT /api/event", "DELETE /api/event/{name}"},
		inCatalog(store.EventHandlers, "name"), model.RoleAdmin},
	{"GET /api/environment/{key}", []string{"PUT /api/environment/{key}", "DELETE /api/environment/{key}"},
		inCatalog(store.Environment, "key"), model.RoleViewer},
	{"GET /api/secrets/{key}/exists", []string{"PUT /api/secrets/{key}", "DELETE /api/secrets/{key}"},
		inCatalog(store.Secrets, "key"), model.RoleAdmin},
	{"GET /api/scheduler/schedules/{name}", []string{"POST /api/scheduler/schedules", "DELETE /api/scheduler/schedules/{name}"},
		scheduleTag, model.RoleViewer},
	{"GET /api/scheduler/schedules/{name}/definition", nil, scheduleTag, model.RoleViewer},
	{"GET /api/metadata/alerts/{name}", []string{"POST /api/metadata/alerts", "DELETE /api/metadata/alerts/{name}"},
		func(c *call) (string, error) { return c.Alerts.ETag(c.ctx, c.text("name")) }, model.RoleAdmin},
	{"GET /api/rollouts/{name}",
		[]string{"PUT /api/rollouts/{name}", "PUT /api/rollouts/{name}/pause", "PUT /api/rollouts/{name}/resume",
			"POST /api/rollouts", "POST /api/rollouts/{name}/apply", "DELETE /api/rollouts/{name}"},
		func(c *call) (string, error) { return c.Rollouts.ETag(c.ctx, c.text("name")) }, model.RoleViewer},
}

// addETags wraps the handlers of the editables' routes.
func addETags(table []*route) {
	for _, r := range table {
		for _, e := range editables {
			if r.pattern == e.read {
				r.handle = e.tagging(r.handle)
			} else if slices.Contains(e.writes, r.pattern) {
				r.handle = conditional(r.handle)
			}
		}
	}
}

// tagging reads the tag before the thing. An edit in between then causes a needless conflict, and never hides one.
func (e editable) tagging(handle func(*call) error) func(*call) error {
	return func(c *call) error {
		if c.key != nil && !c.key.Role.Includes(e.editor) {
			return handle(c)
		}
		tag, err := e.tag(c)
		if err != nil {
			return err
		}
		if tag != etag.Absent {
			c.writer.Header().Set("ETag", tag)
			c.writer.Header().Set("Cache-Control", "no-store")
		}
		return handle(c)
	}
}

func conditional(handle func(*call) error) func(*call) error {
	return func(c *call) error {
		header := c.request.Header
		condition := etag.Condition{Match: strings.Join(header["If-Match"], ","), NoneMatch: strings.Join(header["If-None-Match"], ",")}
		if cmp.Or(condition.Match, condition.NoneMatch) != "" {
			c.ctx = etag.With(c.ctx, condition)
		} else if header["If-Match"] != nil {
			return fault.Invalid("If-Match is empty: send the ETag that was read")
		}
		return handle(c)
	}
}
