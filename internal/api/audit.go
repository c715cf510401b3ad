package api

import (
	"errors"
	"net"
	"reflect"
	"slices"

	"github.com/attacca-engine/attacca/internal/access/audit"
	"github.com/attacca-engine/attacca/model"
)

func getAuditLog(c *call) error {
	return c.sendPage(c.Access.Audit.Find(c.ctx, audit.Filter{
		Key: c.text("key"), WorkflowID: c.text("workflowId"), From: c.param("from").number, To: c.param("to").number,
		Start: c.number("start"), Size: c.number("size"),
	}))
}

func (c *call) newAuditLine() *audit.Line {
	address, _, _ := net.SplitHostPort(c.request.RemoteAddr)
	line := &audit.Line{AuditEntry: model.AuditEntry{Address: address, Method: c.request.Method, Path: c.request.URL.RequestURI()}}
	if c.key != nil {
		line.Key, line.Role = c.key.Name, c.key.Role
	}
	if at := c.route.index("workflowId"); at >= 0 && c.route.params[at].inPath {
		line.WorkflowID = c.segments.values[at]
	}
	return line
}

// beginAudit must succeed before the call has any effect.
func (c *call) beginAudit() error {
	if c.Access == nil || c.audited != nil {
		return nil
	}
	line := c.newAuditLine()
	if err := c.Access.Audit.Write(line); err != nil {
		return err
	}
	c.audited = line
	return nil
}

// endAudit adds the outcome. It also writes down a key's attempt at a change that its role forbids.
func (c *call) endAudit(outcome error) {
	if c.audited == nil {
		// A worker with the wrong key would fill the log with its polls.
		if c.key == nil || !errors.Is(outcome, errForbidden) || c.route.need == worker && !c.bodyRead {
			return
		}
		c.audited = c.newAuditLine()
	}
	c.audited.Status, c.audited.Names = c.replied, namesIn(c.decoded)
	if err := c.Access.Audit.Write(c.audited); err != nil {
		c.Logger.Warn("a call's outcome is not in the audit log", "method", c.request.Method, "path", c.request.URL.Path, "error", err)
	}
}

// namesIn lists what a body is about. The rest of it is not kept, since it may hold secrets.
func namesIn(body any) (names []string) {
	switch body := body.(type) {
	case *[]string:
		return slices.Clone(*body)
	case *[]*model.WorkflowDef:
		for _, def := range *body {
			names = append(names, namesIn(def)...)
		}
	case *[]*model.TaskDef:
		for _, def := range *body {
			names = append(names, namesIn(def)...)
		}
	default:
		if name := nameOf(body); name != "" {
			return []string{name}
		}
	}
	return names
}

// nameOf goes by the field, so that it serves every kind of definition.
func nameOf(body any) string {
	if value := reflect.Indirect(reflect.ValueOf(body)); value.Kind() == reflect.Struct {
		if name := value.FieldByName("Name"); name.Kind() == reflect.String {
			return name.String()
		}
	}
	return ""
}
