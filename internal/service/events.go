package service

import (
	"context"

	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// Events feeds event handlers and reports on them. The handlers themselves are kept in the catalog.
type Events interface {
	// Publish returns once the message is stored.
	Publish(ctx context.Context, request *model.PublishRequest) (*model.PublishReply, error)
	// Log returns a page of the event log, newest first.
	Log(ctx context.Context, out view.Reply, filter EventFilter, start, size int) error
	// Replay runs the FAILED, SKIPPED and UNMATCHED entries that the filter selects again, and counts their messages by outcome.
	Replay(ctx context.Context, filter EventFilter) (*model.ReplayReply, error)
	// Test changes nothing.
	Test(ctx context.Context, handler *model.EventHandler, payload model.Raw) (*model.HandlerTestReply, error)
	// Queues describes each event that has an active handler.
	Queues(ctx context.Context) (map[string]model.EventQueue, error)
	// HandlersChanged makes this node look at once for brokers' destinations to consume.
	HandlersChanged()
}

// EventFilter selects entries of the event log. Every field that is set must match.
type EventFilter struct {
	Event, Handler, MessageID string
	Status                    model.EventStatus
}
