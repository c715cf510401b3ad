package workers

import (
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// Routes implements feature.Feature.
func (s *Service) Routes() []route.Route {
	id := route.StoredName("workerId")
	setDrained := func(drained bool) func(*route.Request) error {
		return func(r *route.Request) error { return s.queues.SetDrained(r.Ctx, r.Text("workerId"), drained) }
	}
	return []route.Route{
		route.Returns("GET /api/workers", route.Viewer, "List the workers that were seen in the last 15 minutes, or hold a task", route.OfNothing(s.List)),
		route.Does("PUT /api/workers/{workerId}/drain", route.Operator, "Stop handing out tasks to a worker, but take its results", setDrained(true), id),
		route.Does("PUT /api/workers/{workerId}/resume", route.Operator, "Hand out tasks to a drained worker again", setDrained(false), id),
		route.Returns("POST /api/workers/{workerId}/release", route.Operator, "Offer a worker's tasks again, with no retry used", s.release, id),
	}
}

func (s *Service) release(r *route.Request) (model.Released, error) {
	released, err := s.tasks.Release(r.Ctx, r.Text("workerId"))
	return model.Released{Released: released}, err
}
