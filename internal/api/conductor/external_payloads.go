package conductor

import (
	"fmt"
	"strings"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// Payloads has those that clients have uploaded apart from their requests.
type Payloads interface {
	// UsePayload has use act on the payload at a path, which a field has named. Use returns the id of the run that got it.
	UsePayload(r *route.Request, field, path string, use func(payload model.Raw) (runID string, err error)) error
}

// withPayload calls act once a request that names a path has the payload in its place, checked as if it had been there all along.
// Only Conductor's own routes do this: in a bulk call, a few paths would stand for more than a body may hold.
func withPayload(r *route.Request, from Payloads, field string, path *string, into *model.Object, act func() (runID string, err error)) error {
	switch {
	case strings.TrimSpace(*path) == "" || from == nil:
		_, err := act()
		return err
	case !into.Empty():
		return fault.Invalid("%s: send the payload or its path, not both", field)
	}
	return from.UsePayload(r, field, *path, func(payload model.Raw) (string, error) {
		if err := r.DecodePart(payload, into); err != nil {
			return "", fmt.Errorf("the payload at %s: %w", field, err)
		}
		*path = ""
		return act()
	})
}

// startWithPayload is start for a request that may name its input.
func (s *runs) startWithPayload(r *route.Request, request *model.StartWorkflowRequest) (id string, err error) {
	external := request.ExternalInputPayloadStoragePath != ""
	err = withPayload(r, s.payloads, "externalInputPayloadStoragePath", &request.ExternalInputPayloadStoragePath, &request.Input, func() (_ string, err error) {
		if external {
			err = r.Guard.CheckStart(request)
		}
		if err == nil {
			id, err = s.start(r, request)
		}
		return id, err
	})
	return id, err
}

// withOutput calls apply once a result has the output that it may name.
func (s *tasks) withOutput(r *route.Request, result *model.TaskResult, apply func() error) error {
	return withPayload(r, s.Payloads, "externalOutputPayloadStoragePath", &result.ExternalOutputPayloadStoragePath, &result.OutputData,
		func() (string, error) { return result.WorkflowInstanceID, apply() })
}

func (s *tasks) updateWithPayload(r *route.Request, result *model.TaskResult) (string, error) {
	return result.TaskID, s.withOutput(r, result, func() error { return s.update(r, result) })
}
