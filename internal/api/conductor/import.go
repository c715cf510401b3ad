package conductor

import (
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

func (s *runs) importRoutes() []route.Route {
	return []route.Route{
		route.TakesAndReturns("POST /api/admin/import", route.Admin, "Import a family of runs from Conductor", route.OfBody(s.engine.Import)),
		route.Returns("GET /api/admin/import/{workflowId}", route.Auditor, "Get the note on a family's import", route.OfPath(s.engine.ImportNote)),
		route.TakesAndReturns("PUT /api/admin/import/{workflowId}", route.Admin, "Replace the note on a family's import",
			func(r *route.Request, note *model.ImportNote) (*model.ImportNote, error) {
				return s.engine.SaveImportNote(r.RunID(), note)
			}),
	}
}
