package event

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/attacca-engine/attacca/internal/base/fault"
	"github.com/attacca-engine/attacca/internal/base/wake"
	"github.com/attacca-engine/attacca/internal/broker"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/lang/eventname"
	"github.com/attacca-engine/attacca/model"
)

// reloadInterval is how soon a node consumes for a handler that another node has saved.
const reloadInterval = 500 * time.Millisecond

// consumers holds one consumer for each broker's event that has an active handler.
type consumers struct {
	wake chan struct{}

	mu      sync.Mutex
	byEvent map[string]*consumer
}

type consumer struct {
	stop context.CancelFunc
	// failure says why it can never work. It stays until no handler wants the event.
	failure error
	// outage says why it does not work at the moment.
	outage error
}

// HandlersChanged makes this node look at once for brokers' destinations to consume.
func (s *Service) HandlersChanged() {
	wake.Up(s.consumers.wake)
}

func (s *Service) consumeForever(intake, _ context.Context) {
	for intake.Err() == nil {
		calm := s.host.Calm()
		handlers, err := s.host.Catalog.Handlers(intake)
		if err == nil {
			s.consumeOnly(intake, s.withOwn(handlers.Events))
			s.host.Rest(intake, calm, s.consumers.wake, reloadInterval)
			continue
		}
		if intake.Err() == nil && !errors.Is(err, fault.ErrUnavailable) { // the engine reports outages
			s.host.Logger.Warn("the event handlers could not be read", "error", err)
		}
		s.host.Wait(intake, s.consumers.wake, reloadInterval)
	}
}

// isBrokers reports whether an event travels through a broker.
func isBrokers(event string) bool {
	provider, _ := eventname.Split(event)
	return slices.Contains(eventname.Brokers, provider)
}

// withOwn adds the events that the server handles by itself.
func (s *Service) withOwn(events []string) []string {
	events = slices.AppendSeq(slices.Clone(events), maps.Keys(s.waitHandlers))
	slices.Sort(events)
	return slices.Compact(events)
}

// consumeOnly starts and stops consumers. One that is stopping stays listed, so an event never has two.
func (s *Service) consumeOnly(intake context.Context, events []string) {
	c := &s.consumers
	c.mu.Lock()
	defer c.mu.Unlock()
	current := map[string]*consumer{}
	for _, event := range events {
		if !isBrokers(event) {
			continue
		}
		if current[event] = c.byEvent[event]; current[event] == nil {
			current[event] = s.startConsumer(intake, event)
		}
	}
	for event, unwanted := range c.byEvent {
		if current[event] != nil {
			continue
		}
		unwanted.stop()
		if unwanted.failure == nil {
			current[event] = unwanted
		}
	}
	c.byEvent = current
}

func (s *Service) startConsumer(intake context.Context, event string) *consumer {
	ctx, stop := context.WithCancel(intake)
	started := &consumer{stop: stop}
	s.host.Background(func(_, life context.Context) {
		defer stop()
		err := s.consume(ctx, life, event, started)
		c := &s.consumers
		c.mu.Lock()
		defer c.mu.Unlock()
		if err != nil && ctx.Err() == nil {
			started.failure = err
			s.host.Logger.Error("an event has active handlers, but cannot be consumed", "event", event, "error", err)
			return
		}
		delete(c.byEvent, event)
		s.HandlersChanged()
	})
	return started
}

// consume lasts until ctx ends. A message under way is handled within life, so that it can still be acknowledged.
func (s *Service) consume(ctx, life context.Context, event string, c *consumer) error {
	name, destination := eventname.Split(event)
	provider, err := s.host.Brokers.Provider(name)
	if err != nil {
		return err
	}
	consumer := s.consumerOf(life, name, destination)
	consumer.Report = func(outage error) {
		s.consumers.mu.Lock()
		defer s.consumers.mu.Unlock()
		c.outage = outage
	}
	return provider.Consume(ctx, destination, consumer)
}

func (s *Service) consumerOf(life context.Context, provider, destination string) broker.Consumer {
	event := provider + ":" + destination
	handle := func(_ context.Context, message broker.Message) error {
		rejected, err := s.handle(life, &state.Event{
			Name: event, ID: textID(message.ID), Payload: asJSON(message.Body), Depth: max(message.Depth, 1), Trace: message.Trace,
			Masked: message.Masked,
		})
		if err == nil && rejected {
			return broker.ErrRejected
		}
		return err
	}
	return broker.Consumer{Handle: handle, Notes: notes{s.host, event}, For: func(other string) broker.Consumer { return s.consumerOf(life, provider, other) }}
}

// textID keeps ids that are not UTF-8 apart, where JSON would turn their bytes into the same character.
func textID(id string) string {
	if utf8.ValidString(id) {
		return id
	}
	return hex.EncodeToString([]byte(id))
}

// Queues describes each event that has an active handler.
func (s *Service) Queues(ctx context.Context) (map[string]model.EventQueue, error) {
	handlers, err := s.host.Catalog.Handlers(ctx)
	if err != nil {
		return nil, err
	}
	s.consumers.mu.Lock()
	defer s.consumers.mu.Unlock()
	queues := map[string]model.EventQueue{}
	for _, event := range s.withOwn(handlers.Events) {
		var queue model.EventQueue
		queue.Provider, queue.Destination = eventname.Split(event)
		switch consumer := s.consumers.byEvent[event]; {
		case queue.Provider == eventname.Internal, isWebhook(event), consumer != nil && cmp.Or(consumer.failure, consumer.outage) == nil:
			queue.Consuming = true
		case consumer != nil:
			queue.Reason = cmp.Or(consumer.failure, consumer.outage).Error()
		case !isBrokers(event):
			queue.Reason = "the event names no provider, so only POST /api/event/publish feeds it"
		case s.options.NoConsume:
			queue.Reason = "this node was started with --no-consume"
		}
		queues[event] = queue
	}
	return queues, nil
}
