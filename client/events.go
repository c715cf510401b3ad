package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/attacca-engine/attacca/model"
)

// Publish hands a message to an event's handlers. A repeated id has no second effect, and an empty one is replaced by a random one.
func (c *Client) Publish(ctx context.Context, event, id string, payload any) (model.PublishReply, error) {
	encoded, err := json.Marshal(payload)
	if err != nil {
		return model.PublishReply{}, invalid("the payload of %s: %w", event, err)
	}
	request := model.PublishRequest{Event: event, ID: cmp.Or(id, timeOrderedID()), Payload: encoded}
	return fetch[model.PublishReply](ctx, c, call{method: http.MethodPost, path: path("event", "publish"), body: request})
}

// SaveEventHandler registers or replaces an event handler. It does nothing until it is Active.
func (c *Client) SaveEventHandler(ctx context.Context, handler *model.EventHandler) error {
	err := c.do(ctx, call{method: http.MethodPost, path: path("event"), body: handler})
	if errors.Is(err, ErrConflict) {
		return c.do(ctx, call{method: http.MethodPut, path: path("event"), body: handler})
	}
	return err
}

// EventHandlers lists the event handlers.
func (c *Client) EventHandlers(ctx context.Context) ([]*model.EventHandler, error) {
	return get[[]*model.EventHandler](ctx, c, nil, "event")
}

// DeleteEventHandler deletes an event handler.
func (c *Client) DeleteEventHandler(ctx context.Context, name string) error {
	return c.do(ctx, call{method: http.MethodDelete, path: path("event", name), repeat: ifUnsent})
}

// EventLog returns what became of an event's messages, newest first. An empty event stands for all.
func (c *Client) EventLog(ctx context.Context, event string, page Page) (model.SearchResult[model.EventLogEntry], error) {
	query := page.query()
	query.Set("event", event)
	return get[model.SearchResult[model.EventLogEntry]](ctx, c, query, "event", "log")
}
