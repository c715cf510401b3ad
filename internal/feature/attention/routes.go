package attention

import (
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// Routes implements feature.Feature.
func (s *Service) Routes() []route.Route {
	return []route.Route{
		route.Returns("GET /api/attention", route.Viewer, "List what needs attention: failures, and work that is stuck or late", route.OfNothing(s.List)),
		route.Takes("POST /api/attention/dismiss", route.Operator, "Take a concern off that list, until there is new trouble",
			func(r *route.Request, dismissal *model.Dismissal) error { return s.Dismiss(r.Ctx, *dismissal) }),
	}
}
