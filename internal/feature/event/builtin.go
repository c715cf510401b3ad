package event

import (
	"context"
	"slices"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/eventname"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// handler is a registered one or, with act, one of the server's own. That has one action, which act carries out.
type handler struct {
	*model.EventHandler
	act func(ctx context.Context, row logRow, m *message) error
}

func (h handler) reads(event *state.Event) *message {
	m := newMessage(event)
	m.builtin = h.act
	return m
}

// Builtin is a handler that a webhook has without anyone registering it. It is logged and replayed like any other.
type Builtin struct {
	Name   string
	Action model.ActionType
	// Workflow is the one that the message is for, whose masked fields the log hides.
	Workflow *model.StartWorkflowRequest
	// Act must store the line, or return a refusal for it. After any other error it is called again.
	Act func(ctx context.Context, line *Line) error
}

// Webhooks supplies the handlers that are built into them.
type Webhooks interface {
	Events(ctx context.Context) ([]string, error)
	Builtins(ctx context.Context, event string) ([]Builtin, error)
}

// Join must be called before the engine is launched.
func (s *Service) Join(webhooks Webhooks) { s.webhooks = webhooks }

func isWebhook(event string) bool {
	provider, _ := eventname.Split(event)
	return provider == eventname.Webhook
}

func (s *Service) builtinsOf(ctx context.Context, event string) (handlers []handler, err error) {
	if own := s.waitHandlers[event]; own != nil {
		handlers = append(handlers, handler{own, s.endWait})
	}
	if s.webhooks == nil || !isWebhook(event) {
		return handlers, nil
	}
	builtins, err := s.webhooks.Builtins(ctx, event)
	for _, builtin := range builtins {
		handlers = append(handlers, handler{
			&model.EventHandler{Name: builtin.Name, Actions: []model.EventAction{{Action: builtin.Action, StartWorkflow: builtin.Workflow}}},
			func(ctx context.Context, row logRow, _ *message) error { return builtin.Act(ctx, &Line{s, row}) },
		})
	}
	return handlers, err
}

// builtinNames lists those of all webhooks, once each.
func (s *Service) builtinNames(ctx context.Context) (names []string, err error) {
	if s.webhooks == nil {
		return nil, nil
	}
	events, err := s.webhooks.Events(ctx)
	for i := 0; i < len(events) && err == nil; i++ {
		var builtins []Builtin
		builtins, err = s.webhooks.Builtins(ctx, events[i])
		for _, builtin := range builtins {
			names = append(names, builtin.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), err
}

// AsHandled returns a payload as an event's actions may read it: with the JSON in its texts parsed, if one of them asks for that.
func (s *Service) AsHandled(ctx context.Context, event string, payload []byte) ([]byte, error) {
	view, err := s.host.Catalog.Cached(ctx)
	if err != nil {
		return nil, err
	}
	handlers, err := view.Handlers(ctx)
	if err != nil {
		return nil, err
	}
	for _, handler := range handlers.Active[event] {
		if slices.ContainsFunc(handler.Actions, func(action model.EventAction) bool { return action.ExpandInlineJSON }) {
			return jsonv.Encode(newMessage(&state.Event{Payload: payload}).root(true)), nil
		}
	}
	return payload, nil
}
