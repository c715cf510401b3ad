package client

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"

	"go.opentelemetry.io/otel/propagation"

	"github.com/attacca-engine/attacca/internal/base/batch"
	"github.com/attacca-engine/attacca/model"
)

// encodedStart is the JSON of a start request, and the headers of its caller's trace.
type encodedStart struct {
	request []byte
	trace   propagation.MapCarrier
}

type started struct {
	id  []byte
	err error
}

// shareStart makes one try at a start.
func (c *Client) shareStart(ctx context.Context, request []byte) ([]byte, error) {
	if len(request) > batch.MaxBytes {
		return nil, errAlone
	}
	start := encodedStart{request, propagation.MapCarrier{}}
	propagation.TraceContext{}.Inject(ctx, start.trace)
	outcome, err := c.starts.Do(ctx, start, len(request))
	if err != nil {
		return nil, err
	}
	return outcome.id, outcome.err
}

func (c *Client) sendStarts(ctx context.Context, starts []encodedStart) ([]started, error) {
	once := call{method: http.MethodPost}
	if len(starts) == 1 {
		id, err := c.attempt(ctx, once, c.api+"/workflow", starts[0].request)
		return []started{{id, err}}, nil
	}
	body := []byte("[")
	for _, start := range starts {
		body = append(append(body, `{"request":`...), start.request...)
		if len(start.trace) > 0 {
			members, _ := json.Marshal(start.trace) // texts always encode
			body = append(append(body, ','), members[1:len(members)-1]...)
		}
		body = append(body, "},"...)
	}
	body[len(body)-1] = ']'
	reply, err := c.attempt(ctx, once, c.api+"/workflow/bulk/start", body)
	if err != nil {
		return nil, sharedFailure(err)
	}
	var answers []model.Started
	if json.Unmarshal(reply, &answers) != nil || len(answers) != len(starts) {
		return nil, fmt.Errorf("the reply does not answer the %d starts that were sent together: %.100q", len(starts), reply)
	}
	outcomes := make([]started, len(starts))
	for i, answer := range answers {
		switch {
		case answer.Error != nil && answer.Error.Status == http.StatusBadRequest:
			outcomes[i].err = errAlone // its wrapper may be what took it past a limit
		case answer.Error != nil:
			outcomes[i].err = errorOf(answer.Error)
		default:
			outcomes[i].id = []byte(answer.WorkflowID)
		}
	}
	return outcomes, nil
}
