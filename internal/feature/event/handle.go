package event

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/eval"
	"github.com/attacca-engine/attacca/internal/lang/expr"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/model"
)

// handle gives a message, whose payload is JSON, to its event's handlers. After an error it must come again.
// rejected is true if a handler's condition failed on it.
func (s *Service) handle(ctx context.Context, event *state.Event) (rejected bool, err error) {
	if event.Time != 0 && s.host.Now() <= event.Time {
		// What a delivery leads to must be later than it, or a run that it starts would take it as an early one.
		s.host.Wait(ctx, nil, time.Millisecond)
	}
	handlers, err := s.handlersOf(ctx, event.Name)
	if err == nil {
		err = s.findSender(ctx, event)
	}
	if err != nil {
		return false, err
	}
	if len(handlers) == 0 {
		return false, s.unmatched(ctx, event)
	}
	return s.runAll(ctx, handlers, event)
}

func (s *Service) unmatched(_ context.Context, event *state.Event) error {
	return s.log.save(newRow(event, "", wholeHandler), outcome{Status: model.EventUnmatched})
}

func (s *Service) handlersOf(ctx context.Context, event string) (handlers []handler, err error) {
	registered, err := s.host.Catalog.Handlers(ctx)
	if err != nil {
		return nil, err
	}
	for _, active := range registered.Active[event] {
		handlers = append(handlers, handler{EventHandler: active})
	}
	builtins, err := s.builtinsOf(ctx, event)
	return append(handlers, builtins...), err
}

// runAll runs handlers side by side, so that none waits for another's condition.
func (s *Service) runAll(ctx context.Context, handlers []handler, event *state.Event) (rejected bool, err error) {
	verdicts := make([]model.EventStatus, len(handlers))
	err = s.host.Each(len(handlers), func(i int) error {
		handler, m := handlers[i].EventHandler, handlers[i].reads(event)
		refusal, err := s.checkCondition(ctx, handler, m)
		if err != nil {
			return err
		}
		if refusal != nil {
			verdicts[i] = refusal.Status
			return s.log.save(newRow(event, handler.Name, wholeHandler), *refusal)
		}
		return s.actAll(ctx, handler, m)
	})
	return slices.Contains(verdicts, model.EventFailed), err
}

// actAll runs a handler's actions in order. One that fails for good does not stop the next.
func (s *Service) actAll(ctx context.Context, handler *model.EventHandler, m *message) error {
	for i := range handler.Actions {
		if err := s.act(ctx, newRow(m.Event, handler.Name, i), &handler.Actions[i], m); err != nil {
			return fmt.Errorf("event handler %s: %w", handler.Name, err)
		}
	}
	return nil
}

// checkCondition returns nil if a handler's condition holds, and otherwise what to log.
func (s *Service) checkCondition(ctx context.Context, handler *model.EventHandler, m *message) (*outcome, error) {
	if strings.TrimSpace(handler.Condition) == "" {
		return nil, nil
	}
	value, err := s.evaluate(ctx, handler, m.root(true))
	if cause, broken := errors.AsType[*eval.Error](err); broken {
		return new(failed(fmt.Errorf("the condition failed: %w", cause))), nil
	}
	if err != nil || expr.Truthy(value) {
		return nil, err
	}
	return &outcome{Status: model.EventSkipped}, nil
}

func (s *Service) evaluate(ctx context.Context, handler *model.EventHandler, payload any) (any, error) {
	language := eval.JavaScript
	switch handler.EvaluatorType {
	case "value-param":
		value, _ := jsonv.Member(payload, handler.Condition)
		return value, nil
	case "python":
		language = eval.Python
	}
	return s.host.Scripts.Eval(ctx, eval.Request{Language: language, Source: handler.Condition, Input: payload})
}

// Test shows what a handler would do with a payload, and changes nothing.
func (s *Service) Test(ctx context.Context, handler *model.EventHandler, payload model.Raw) (*model.HandlerTestReply, error) {
	m := newMessage(&state.Event{Name: handler.Event, Payload: orEmpty(payload)})
	refusal, err := s.checkCondition(ctx, handler, m)
	if err != nil {
		return nil, err
	}
	if refusal != nil {
		return &model.HandlerTestReply{Reason: refusal.Reason}, nil
	}
	reply := &model.HandlerTestReply{Matched: true}
	for i := range handler.Actions {
		action, err := m.expand(&handler.Actions[i])
		if err != nil {
			return nil, fmt.Errorf("actions[%d]: %w", i, err)
		}
		reply.Actions = append(reply.Actions, *action)
	}
	return reply, nil
}
