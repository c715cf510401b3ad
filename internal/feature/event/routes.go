package event

import (
	"context"
	"slices"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/catalog"
	"github.com/attacca-engine/attacca/internal/lang/jsonv"
	"github.com/attacca-engine/attacca/internal/lang/wire"
	"github.com/attacca-engine/attacca/internal/route"
	"github.com/attacca-engine/attacca/internal/store"
	"github.com/attacca-engine/attacca/model"
)

// endpoints has the handlers of the routes. Event handlers themselves are kept in the catalog.
type endpoints struct {
	s       *Service
	catalog *catalog.Catalog
}

// Routes implements feature.Feature.
func (s *Service) Routes() []route.Route {
	const editing = route.EditsCatalog | route.Conditional
	var (
		e         = endpoints{s, s.host.Catalog}
		filtering = route.Options{route.Text("event"), route.Text("handler"), route.Text("messageId"), route.Enum("status", "", model.EventHeld.Values())}
		tagged    = route.ETag{Role: model.RoleAdmin, Of: func(ctx context.Context, name string) (string, error) {
			return e.catalog.ETag(ctx, store.EventHandlers, name)
		}}
	)
	return []route.Route{
		route.Takes("POST /api/event", route.Admin, "Register an event handler", e.saveWith(e.catalog.CreateHandler), editing),
		route.Takes("PUT /api/event", route.Admin, "Replace an event handler that exists", route.Keeping(e.saveWith(e.catalog.ReplaceHandler)), route.Whole, editing),
		route.Does("DELETE /api/event/{name}", route.Admin, "Delete an event handler", route.OnPath(e.delete), editing),
		route.Reviews[model.EventHandler]("POST /api/event/review", "an event handler", e.review),
		route.Returns("GET /api/event", route.Viewer, "List the event handlers", route.OfNothing(e.all)),
		route.Returns("GET /api/event/{event}", route.Viewer, "List the handlers of an event", e.ofEvent, route.Flag("activeOnly", true)),
		route.Returns("GET /api/event/handler/{name}", route.Viewer, "Get an event handler", route.OfPath(e.catalog.Handler), tagged),
		route.TakesAndReturns("POST /api/event/test", route.Admin, "Show what a handler would do with a message", route.OfBody(e.test)),
		route.TakesAndReturns("POST /api/event/publish", route.Application, "Hand a message to an event's handlers", e.publish),
		route.Writes("GET /api/event/log", route.Viewer, "Page through the event log, newest first", e.log, filtering, route.Start, route.Size),
		route.Returns("POST /api/event/log/replay", route.Operator, "Run failed, skipped and unmatched messages again", e.replay, filtering),
		route.Writes("GET /api/admin/queues", route.Viewer, "List the events that have an active handler; verbose says whether this node consumes each",
			e.queues, route.Flag("verbose", false)),
	}
}

func (e endpoints) saveWith(save func(context.Context, *model.EventHandler) error) func(*route.Request, *model.EventHandler) error {
	return func(r *route.Request, handler *model.EventHandler) error {
		if err := route.Unmask(r, handler, handler.Name, e.catalog.Handler); err != nil {
			return err
		}
		defer e.s.HandlersChanged()
		return save(r.Ctx, handler)
	}
}

func (e endpoints) delete(ctx context.Context, name string) error {
	defer e.s.HandlersChanged()
	return e.catalog.DeleteHandler(ctx, name)
}

func (e endpoints) review(ctx context.Context, written []byte) (model.Review, error) {
	var sinks []string
	for _, list := range e.s.host.Sinks {
		more, err := list(ctx)
		if err != nil {
			return model.Review{}, err
		}
		sinks = append(sinks, more...)
	}
	return e.catalog.ReviewHandler(ctx, written, sinks)
}

// all returns a list that the caller may change.
func (e endpoints) all(ctx context.Context) ([]*model.EventHandler, error) {
	handlers, err := e.catalog.Handlers(ctx)
	if err != nil {
		return nil, err
	}
	return slices.Clone(handlers.All), nil
}

func (e endpoints) ofEvent(r *route.Request) ([]*model.EventHandler, error) {
	handlers, err := e.all(r.Ctx)
	handlers = slices.DeleteFunc(handlers, func(handler *model.EventHandler) bool {
		return handler.Event != r.Text("event") || r.Flag("activeOnly") && !handler.Active
	})
	if err == nil && len(handlers) == 0 && r.RereadPlusAsSpace() {
		return e.ofEvent(r)
	}
	return handlers, err
}

func (e endpoints) test(ctx context.Context, request *model.HandlerTestRequest) (*model.HandlerTestReply, error) {
	handler, err := e.handlerIn(ctx, request.Handler)
	if err != nil {
		return nil, err
	}
	return e.s.Test(ctx, handler, request.Payload)
}

// handlerIn reads a handler's name, or a whole handler.
func (e endpoints) handlerIn(ctx context.Context, given model.Raw) (*model.EventHandler, error) {
	if given == nil {
		return nil, fault.Invalid("handler: give the name of an event handler, or a whole one")
	}
	if name, isName := jsonv.AsString(jsonv.Raw(given)); isName {
		return e.catalog.Handler(ctx, name)
	}
	handler := new(model.EventHandler)
	if err := wire.Decode(given, handler); err != nil {
		return nil, fault.Invalid("handler: %w", err)
	}
	return handler, e.catalog.ValidateHandler(ctx, handler)
}

func (e endpoints) publish(r *route.Request, request *model.PublishRequest) (*model.PublishReply, error) {
	if err := e.checkMessage(r, request); err != nil {
		return nil, err
	}
	return e.s.Publish(r.Ctx, request)
}

func filterIn(r *route.Request) Filter {
	return Filter{Event: r.Text("event"), Handler: r.Text("handler"), MessageID: r.Text("messageId"), Status: model.EventStatus(r.Text("status"))}
}

func (e endpoints) log(r *route.Request, out route.Writer[model.SearchResult[model.EventLogEntry]]) error {
	return e.s.Log(r.Ctx, out, filterIn(r), r.Int("start"), r.Int("size"))
}

func (e endpoints) replay(r *route.Request) (*model.ReplayReply, error) {
	if err := e.checkReplay(r, filterIn(r)); err != nil {
		return nil, err
	}
	return e.s.Replay(r.Ctx, filterIn(r))
}

func (e endpoints) queues(r *route.Request, out route.Writer[route.Either[map[string]string, map[string]model.EventQueue]]) error {
	queues, err := e.s.Queues(r.Ctx)
	if r.Flag("verbose") {
		return out.SetJSON(queues, err)
	}
	destinations := map[string]string{}
	for event, queue := range queues {
		destinations[event] = queue.Destination
	}
	return out.SetJSON(destinations, err)
}
