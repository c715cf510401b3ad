package client

import (
	"context"
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/attacca-engine/attacca/model"
)

// Exchange reports results, renews leases and claims tasks, in one request. Package worker does so for you.
// It is tried once, since the slots that it offers may be taken by the next time.
// Each task is the JSON of a [model.Task], most of which a worker need not decode.
func (c *Client) Exchange(ctx context.Context, exchange model.Exchange) (receipts model.Receipts, tasks []model.Raw, err error) {
	request := call{method: http.MethodPost, path: path("tasks", "exchange"), body: exchange, repeat: never}
	body, err := c.send(ctx, request)
	if err != nil {
		return receipts, nil, err
	}
	var reply struct {
		model.Receipts
		Tasks []jsontext.Value `json:"tasks"`
	}
	// encoding/json would take several times as long to find where each task ends.
	if err := json.Unmarshal(body, &reply, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); err != nil {
		return receipts, nil, fmt.Errorf("read the reply to %s: %w", request, err)
	}
	if len(reply.Results) != len(exchange.Results) || len(reply.Heartbeats) != len(exchange.Heartbeats) || len(reply.Tasks) > exchange.Slots {
		return receipts, nil, fmt.Errorf("the reply to %s does not fit the request: %.100q", request, body)
	}
	tasks = make([]model.Raw, len(reply.Tasks))
	for i, task := range reply.Tasks {
		tasks[i] = model.Raw(task)
	}
	return reply.Receipts, tasks, nil
}
