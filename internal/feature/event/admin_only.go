package event

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/model"
)

// checkMessage asks for an admin if the event's handlers would make code or a destination of a message.
func (e endpoints) checkMessage(r *route.Request, request *model.PublishRequest) error {
	if r.Key == nil {
		return nil
	}
	handlers, err := e.catalog.Handlers(r.Ctx)
	if err != nil {
		return err
	}
	for _, handler := range handlers.Active[request.Event] {
		if !slices.ContainsFunc(handler.Actions, func(a model.EventAction) bool { return a.ExpandInlineJSON || r.Guard.AdminOnlyIn(a) != "" }) {
			continue
		}
		brings, err := e.adminOnlyOnceHandled(r, handler, request.Payload)
		if brings != "" {
			err = r.Guard.RequireAdmin("a request that brings " + brings)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e endpoints) adminOnlyOnceHandled(r *route.Request, handler *model.EventHandler, payload model.Raw) (string, error) {
	tried, err := e.s.Test(r.Ctx, handler, payload)
	if err == nil && tried.Reason != "" { // the condition may hold next time, as when it ran out of time
		unconditional := *handler
		unconditional.Condition = ""
		tried, err = e.s.Test(r.Ctx, &unconditional, payload)
	}
	if fault.IsRefusal(err) {
		return "a message that the handler " + handler.Name + " cannot expand", nil
	} else if err != nil {
		return "", err
	}
	for _, action := range tried.Actions {
		if brings := r.Guard.AdminOnlyIn(action); brings != "" {
			return brings + ", by way of the handler " + handler.Name + ",", nil
		}
	}
	return "", nil
}

// checkReplay asks for an admin if a selected handler could bring code, since its messages may have come before it did.
func (e endpoints) checkReplay(r *route.Request, filter Filter) error {
	if r.Key == nil {
		return nil
	}
	handlers, err := e.all(r.Ctx)
	for _, handler := range handlers {
		selected := handler.Active && (filter.Event == "" || filter.Event == handler.Event) && (filter.Handler == "" || filter.Handler == handler.Name)
		if selected && slices.ContainsFunc(handler.Actions, func(a model.EventAction) bool { return r.Guard.AdminOnlyIn(a) != "" }) {
			return r.Guard.RequireAdmin("a replay that may reach the handler " + handler.Name + ", which can bring code,")
		}
	}
	return err
}
