package api

import (
	"errors"
	"net"
	"net/http"
	"reflect"

	"github.com/attacca-engine/attacca/internal/access/audit"
	"github.com/attacca-engine/attacca/model"
)

func (g *guard) newAuditLine() *audit.Line {
	c := g.call
	address, _, _ := net.SplitHostPort(c.request.RemoteAddr)
	line := &audit.Line{AuditEntry: model.AuditEntry{Address: address, Method: c.request.Method, Path: c.request.URL.RequestURI()}}
	line.Own = c.Namespace == model.DefaultNamespace && !c.isNodes() && c.Caller.Reaches(c.Namespace)
	if c.Key != nil {
		line.Key, line.Role = c.Key.Name, c.Key.Role
	}
	if at := c.Route.Index("workflowId"); at >= 0 && c.Route.Params[at].InPath {
		line.WorkflowID = c.segments.values[at]
	}
	return line
}

// beginAudit must succeed before the call has any effect.
func (g *guard) beginAudit() error {
	if g.call.Access == nil || g.audited != nil {
		return nil
	}
	line := g.newAuditLine()
	if err := g.call.auditLog().Write(line); err != nil {
		return err
	}
	g.audited = line
	return nil
}

// endAudit adds the outcome. It also writes down a key's try at a change that its role forbids.
func (g *guard) endAudit(outcome error) {
	c := g.call
	if g.audited == nil {
		if c.Key == nil || !errors.Is(outcome, errForbidden) && !g.partForbidden {
			return
		}
		if c.Route.Role == model.RoleWorker && !c.bodyRead {
			return // a worker with the wrong key would fill the log with its polls
		}
		g.audited = g.newAuditLine()
	}
	g.audited.Status, g.audited.Names = c.reply.status, namesIn(reflect.ValueOf(g.decoded))
	if g.partForbidden {
		g.audited.Status = http.StatusForbidden
	}
	if err := c.auditLog().Write(g.audited); err != nil {
		c.Logger.Warn("a call's outcome is not in the audit log", "method", c.request.Method, "path", c.request.URL.Path, "error", err)
	}
}

// namesIn lists what a body is about. The rest of it is not kept, since it may hold secrets.
// It goes by the field Name, so that it serves every kind of definition.
func namesIn(body reflect.Value) (names []string) {
	body = reflect.Indirect(body)
	switch body.Kind() {
	case reflect.String:
		return []string{body.String()}
	case reflect.Struct:
		if name := body.FieldByName("Name"); name.Kind() == reflect.String && name.Len() > 0 {
			return namesIn(name)
		}
	case reflect.Slice:
		for i := 0; i < body.Len() && body.Type().Elem().Kind() != reflect.Uint8; i++ { // bytes are a payload
			names = append(names, namesIn(body.Index(i))...)
		}
	}
	return names
}
