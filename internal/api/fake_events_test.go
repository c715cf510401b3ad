package api

import (
	"context"

	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/internal/view"
	"github.com/attacca-engine/attacca/model"
)

// fakeEvents notes its calls among the engine's.
type fakeEvents struct{ engine *fakeEngine }

func (f fakeEvents) Publish(_ context.Context, request *model.PublishRequest) (*model.PublishReply, error) {
	return &model.PublishReply{MessageID: request.ID}, f.engine.note("Publish", encoded(request))
}

func (f fakeEvents) Log(_ context.Context, out view.Reply, filter service.EventFilter, start, size int) error {
	return answer(out, model.Raw(encoded(model.SearchResult[model.EventLogEntry]{})), f.engine.note("EventLog", filter, start, size))
}

func (f fakeEvents) Replay(_ context.Context, filter service.EventFilter) (*model.ReplayReply, error) {
	return &model.ReplayReply{Replayed: 2, Failed: 1}, f.engine.note("Replay", encoded(filter))
}

func (f fakeEvents) Test(_ context.Context, handler *model.EventHandler, payload model.Raw) (*model.HandlerTestReply, error) {
	return &model.HandlerTestReply{}, f.engine.note("TestHandler", handler.Name, string(payload))
}

func (f fakeEvents) Queues(context.Context) (map[string]model.EventQueue, error) {
	return map[string]model.EventQueue{"kafka:a": {Provider: "kafka", Destination: "a", Consuming: true}}, nil
}

func (f fakeEvents) HandlersChanged() { _ = f.engine.note("HandlersChanged") }
