package client

import (
	"context"
	"net/url"
	"strconv"
	"time"

	"github.com/attacca-engine/attacca/model"
)

// Providers lists the model providers that tasks can name, and says which are configured.
func (c *Client) Providers(ctx context.Context) ([]model.ProviderStatus, error) {
	all, err := get[model.ProviderStatuses](ctx, c, nil, "providers", "status")
	return all.Providers, err
}

// Conversation returns the messages that a chat or text task sends its model, and the reply.
func (c *Client) Conversation(ctx context.Context, taskID string) (*model.Conversation, error) {
	return get[*model.Conversation](ctx, c, nil, "tasks", taskID, "conversation")
}

// Tokens sums up, by workflow, the tokens of the runs that have started since a time. A workflow name, unless empty, narrows them.
func (c *Client) Tokens(ctx context.Context, since time.Time, workflow string) (*model.TokenStats, error) {
	query := url.Values{"from": {strconv.FormatInt(max(since.UnixMilli(), 0), 10)}, "workflowName": {workflow}}
	return get[*model.TokenStats](ctx, c, query, "stats", "tokens")
}
