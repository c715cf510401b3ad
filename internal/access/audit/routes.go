package audit

import (
	"math"

	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// Routes returns the route that reads the log.
func (l Log) Routes() []route.Route {
	return []route.Route{
		route.Writes("GET /api/audit", route.Auditor, "Page through the audit log, newest first", l.serve,
			route.StoredName("key"), route.StoredName("workflowId"), route.Time("from", math.MaxInt64), route.Time("to", math.MaxInt64), route.Start, route.Size),
	}
}

func (l Log) serve(r *route.Request, out route.Writer[model.SearchResult[model.AuditEntry]]) error {
	return out.SetJSON(l.Find(r.Ctx, Filter{
		Key: r.Text("key"), WorkflowID: r.Text("workflowId"), From: r.Time("from"), To: r.Time("to"), Start: r.Int("start"), Size: r.Int("size"),
		Own: r.Namespace == model.DefaultNamespace && !r.Caller.ReachesAll(model.RoleAdmin),
	}))
}
