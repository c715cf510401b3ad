package event

import (
	"context"
	"errors"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/internal/store/entries"
	"github.com/attacca-engine/attacca/model"
)

// Publish stores a message. It also waits a while for the handlers, so one caller's messages keep their order.
func (s *Service) Publish(ctx context.Context, request *model.PublishRequest) (*model.PublishReply, error) {
	violations := slices.Concat(validate.Name("event", request.Event), validate.Name("id", request.ID))
	violations.Need(request.Event != "", "event", "a message needs the name of an event")
	if err := violations.Err(); err != nil {
		return nil, err
	}
	event := &state.Event{Name: request.Event, ID: request.ID, Payload: orEmpty(request.Payload), Depth: 1, Trace: state.TraceIn(ctx)}
	if isWebhook(event.Name) {
		event.Time = s.host.Now()
	}
	if event.ID == "" {
		counter := int64(s.host.Uint64() >> (64 - state.KeyCounterBits))
		event.ID = state.RunID(state.Key(s.host.Now()<<state.KeyCounterBits|counter), s.host.Uint64())
	}
	seen := state.Entry{EntryRef: state.EntryRef{Kind: MarkKind, ID: newRow(event, "", wholeHandler).ref.ID}, Time: s.host.Now()}
	err := s.host.CommitMessages([]state.EntryWrite{{Entry: seen}}, &state.Message{Event: event})
	return &model.PublishReply{MessageID: event.ID, Duplicate: errors.Is(err, store.ErrEntry)}, entries.IgnoreRace(err)
}
