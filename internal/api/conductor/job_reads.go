package conductor

import (
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/view"
)

// forTask is the id of the job's task on whose behalf a worker reads.
var forTask = route.Text("for")

// readerFor returns the reader that a request's task is entitled to, or the usual one if it names none.
func (s *runs) readerFor(r *route.Request, entitled func(heldID string) (*view.Reader, error)) (*view.Reader, error) {
	heldID := r.Text(forTask.Name)
	if heldID == "" {
		return s.view, nil
	}
	if err := r.Guard.RequireWorkerOf(heldID); err != nil {
		return nil, err
	}
	return entitled(heldID)
}
