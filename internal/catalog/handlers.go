package catalog

import (
	"cmp"
	"context"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/core/validate"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// Handlers is every event handler. Its lists are by name.
type Handlers struct {
	All []*model.EventHandler
	// Active holds the active ones by event, and Events lists its keys.
	Active map[string][]*model.EventHandler
	Events []string
}

// Handlers returns every event handler.
func (v *View) Handlers(ctx context.Context) (*Handlers, error) {
	return loadAll(ctx, v, store.EventHandlers, indexHandlers)
}

func indexHandlers(documents []store.Document) (*Handlers, error) {
	handlers := &Handlers{Active: map[string][]*model.EventHandler{}}
	for _, document := range documents {
		handler, err := decode[model.EventHandler](document)
		if err != nil {
			return nil, err
		}
		handlers.All = append(handlers.All, handler)
		if !handler.Active {
			continue
		}
		if handlers.Active[handler.Event] == nil {
			handlers.Events = append(handlers.Events, handler.Event)
		}
		handlers.Active[handler.Event] = append(handlers.Active[handler.Event], handler)
	}
	return handlers, nil
}

// Handlers returns every event handler as of now.
func (c *Catalog) Handlers(ctx context.Context) (*Handlers, error) {
	view, err := c.Fresh(ctx)
	if err != nil {
		return nil, err
	}
	return view.Handlers(ctx)
}

// Handler returns one event handler. A missing one is a fault.ErrNotFound.
func (c *Catalog) Handler(ctx context.Context, name string) (*model.EventHandler, error) {
	document, err := c.document(ctx, store.EventHandlers, name, nil)
	if document == nil {
		return nil, cmp.Or(err, noHandler(name))
	}
	return decode[model.EventHandler](*document)
}

// ValidateHandler returns the handler's violations, if any.
func (c *Catalog) ValidateHandler(ctx context.Context, handler *model.EventHandler) error {
	return c.check(ctx, func(options validate.Options) fault.Violations { return validate.Handler(handler, options) })
}

// CreateHandler validates and stores an event handler. An existing one is a fault.ErrConflict.
func (c *Catalog) CreateHandler(ctx context.Context, handler *model.EventHandler) error {
	return c.saveHandler(ctx, handler, draft{ifPresent: fault.Conflict("EventHandler with name %s already exists", handler.Name)})
}

// ReplaceHandler validates and stores an event handler that must already exist.
func (c *Catalog) ReplaceHandler(ctx context.Context, handler *model.EventHandler) error {
	return c.saveHandler(ctx, handler, draft{ifAbsent: noHandler(handler.Name)})
}

func (c *Catalog) saveHandler(ctx context.Context, handler *model.EventHandler, d draft) error {
	if err := c.ValidateHandler(ctx, handler); err != nil {
		return err
	}
	d.name, d.value, d.audit = handler.Name, handler, new(model.Audit) // a handler keeps no times
	return c.save(ctx, store.EventHandlers, d)
}

// DeleteHandler removes an event handler.
func (c *Catalog) DeleteHandler(ctx context.Context, name string) error {
	return c.remove(ctx, store.EventHandlers, name, 0, noHandler(name))
}

func noHandler(name string) error {
	return fault.NotFound("EventHandler with name %.200s not found", name)
}
