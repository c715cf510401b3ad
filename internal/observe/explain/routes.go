package explain

import "github.com/attacca-engine/attacca/internal/route"

// Routes returns the route of explanations.
func (x Explainer) Routes() []route.Route {
	return []route.Route{
		route.Returns("GET /api/workflow/{workflowId}/explain", route.Viewer, "Say what each open task of a run and of its sub-workflows waits for", route.OfPath(x.Explain)),
	}
}
