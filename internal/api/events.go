package api

import (
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/model"
)

// eventFilters are the parameters that select entries of the event log.
func eventFilters(more ...param) []param {
	filters := query(text("event"), text("handler"), text("messageId"), enum("status", "", names(model.EventHeld.Values())))
	return slices.Concat(filters, more)
}

func (c *call) eventFilter() service.EventFilter {
	return service.EventFilter{
		Event: c.text("event"), Handler: c.text("handler"), MessageID: c.text("messageId"), Status: model.EventStatus(c.text("status")),
	}
}

func (c *call) editHandlers(write func() error) error {
	defer c.Events.HandlersChanged()
	return c.sendVoid(c.edit(write))
}

func createHandler(c *call) error {
	var handler model.EventHandler
	if err := c.decode(&handler); err != nil {
		return err
	}
	return c.editHandlers(func() error { return c.Catalog.CreateHandler(c.ctx, &handler) })
}

func replaceHandler(c *call) error {
	var handler model.EventHandler
	if err := c.decode(&handler); err != nil {
		return err
	}
	return c.editHandlers(func() error { return c.Catalog.ReplaceHandler(c.ctx, &handler) })
}

func deleteHandler(c *call) error {
	return c.editHandlers(func() error { return c.Catalog.DeleteHandler(c.ctx, c.text("name")) })
}

func getHandler(c *call) error { return c.sendJSON(c.Catalog.Handler(c.ctx, c.text("name"))) }

func listHandlers(c *call) error {
	handlers, err := c.Catalog.Handlers(c.ctx)
	if err != nil {
		return err
	}
	return c.sendJSON(handlers.All, nil)
}

func listHandlersOfEvent(c *call) error {
	handlers, err := c.Catalog.Handlers(c.ctx)
	if err != nil {
		return err
	}
	selected := slices.DeleteFunc(slices.Clone(handlers.All), func(handler *model.EventHandler) bool {
		return handler.Event != c.text("event") || c.flag("activeOnly") && !handler.Active
	})
	if len(selected) == 0 && c.respace() {
		return listHandlersOfEvent(c)
	}
	return c.sendJSON(selected, nil)
}

func publishEvent(c *call) error {
	var request model.PublishRequest
	if err := c.decode(&request); err != nil {
		return err
	}
	if err := c.judgeMessage(&request); err != nil {
		return err
	}
	return c.sendJSON(c.Events.Publish(c.ctx, &request))
}

func getEventLog(c *call) error {
	return c.sendStreamed(c.Events.Log(c.ctx, c.reply(), c.eventFilter(), c.number("start"), c.number("size")))
}

func replayEvents(c *call) error {
	if err := c.judgeReplay(c.eventFilter()); err != nil {
		return err
	}
	return c.sendJSON(c.Events.Replay(c.ctx, c.eventFilter()))
}

func testHandler(c *call) error {
	var request model.HandlerTestRequest
	if err := c.decode(&request); err != nil {
		return err
	}
	handler, err := c.handlerIn(request.Handler)
	if err != nil {
		return err
	}
	return c.sendJSON(c.Events.Test(c.ctx, handler, request.Payload))
}

// handlerIn reads a handler's name, or a whole handler.
func (c *call) handlerIn(given model.Raw) (*model.EventHandler, error) {
	if given == nil {
		return nil, fault.Invalid("handler: give the name of an event handler, or a whole one")
	}
	if name, isName := jsonv.AsString(jsonv.Raw(given)); isName {
		return c.Catalog.Handler(c.ctx, name)
	}
	handler := new(model.EventHandler)
	if err := wire.Decode(given, handler); err != nil {
		return nil, fault.Invalid("handler: %w", err)
	}
	return handler, c.Catalog.ValidateHandler(c.ctx, handler)
}

func listEventQueues(c *call) error {
	queues, err := c.Events.Queues(c.ctx)
	if c.flag("verbose") {
		return c.sendJSON(queues, err)
	}
	destinations := map[string]string{}
	for event, queue := range queues {
		destinations[event] = queue.Destination
	}
	return c.sendJSON(destinations, err)
}
