package api

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/access/auth"
	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/model"
)

// judgeMessage judges what the event's handlers would make of a message.
func (c *call) judgeMessage(request *model.PublishRequest) error {
	if c.key == nil {
		return nil
	}
	handlers, err := c.Catalog.Handlers(c.ctx)
	if err != nil {
		return err
	}
	for _, handler := range handlers.Active[request.Event] {
		if !slices.ContainsFunc(handler.Actions, func(a model.EventAction) bool { return a.ExpandInlineJSON || auth.InAction(a) != "" }) {
			continue
		}
		brings, err := c.inHandled(handler, request.Payload)
		if err == nil {
			err = c.requireAdminFor(brings)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *call) inHandled(handler *model.EventHandler, payload model.Raw) (string, error) {
	tried, err := c.Events.Test(c.ctx, handler, payload)
	if err == nil && tried.Reason != "" { // the condition may hold next time, as when it ran out of time
		unconditional := *handler
		unconditional.Condition = ""
		tried, err = c.Events.Test(c.ctx, &unconditional, payload)
	}
	if fault.IsRefusal(err) {
		return "a message that the handler " + handler.Name + " cannot expand", nil
	} else if err != nil {
		return "", err
	}
	for _, action := range tried.Actions {
		if brings := auth.InAction(action); brings != "" {
			return brings + ", by way of the handler " + handler.Name + ",", nil
		}
	}
	return "", nil
}

// judgeReplay asks for an admin if a selected handler could bring code, since its messages may have come before it did.
func (c *call) judgeReplay(filter service.EventFilter) error {
	if c.key == nil {
		return nil
	}
	handlers, err := c.Catalog.Handlers(c.ctx)
	if err != nil {
		return err
	}
	for _, handler := range handlers.All {
		selected := handler.Active && (filter.Event == "" || filter.Event == handler.Event) && (filter.Handler == "" || filter.Handler == handler.Name)
		if selected && slices.ContainsFunc(handler.Actions, func(a model.EventAction) bool { return auth.InAction(a) != "" }) {
			return c.require(model.RoleAdmin, "a replay that may reach the handler "+handler.Name+", which can bring code,")
		}
	}
	return nil
}
