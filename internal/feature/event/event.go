// Package event runs event handlers: on the messages of EVENT tasks, of the API and of brokers.
//
// A message may come any number of times, on several nodes at once. Each action still takes effect once, because its
// entry in the event log commits with its effect, and the store refuses an entry that is already there.
// So nothing is read beforehand: the first try of a message is the common one.
//
// Like the engine, it does all its waiting through the engine's Runtime, and lets no map order reach a result.
package event

import (
	"cmp"
	"context"
	"time"

	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/engine"
	"github.com/attacca-engine/attacca/internal/feature/signal"
	"github.com/attacca-engine/attacca/internal/service"
	"github.com/attacca-engine/attacca/model"
)

const (
	// DefaultRetention is how long the log, and so the memory of what was done, is kept.
	DefaultRetention = 7 * 24 * time.Hour
	// MaxDepth is the length of the longest chain of events.
	MaxDepth = 100
)

// Options configures a Service. The zero value is ready to use.
type Options struct {
	Retention time.Duration
	// NoConsume keeps this node from consuming brokers' destinations.
	NoConsume bool
	// WaitCompleted and WaitFailed, unless empty, are the events whose messages end WAIT tasks.
	WaitCompleted, WaitFailed string
}

// Service is one node's part in handling events. It is safe for concurrent use.
type Service struct {
	engine    *engine.Engine
	signals   *signal.Service
	options   Options
	consumers consumers

	waitHandlers map[string]*model.EventHandler
}

var _ service.Events = (*Service)(nil)

// New joins an engine that has not been launched.
func New(e *engine.Engine, options Options) *Service {
	options.Retention = cmp.Or(options.Retention, DefaultRetention)
	s := &Service{engine: e, signals: signal.New(e), options: options, consumers: consumers{wake: make(chan struct{}, 1)}}
	e.Hooks.Event = func(ctx context.Context, event *state.Event) error {
		_, err := s.handle(ctx, event)
		return err
	}
	e.Hooks.Settlement, e.Hooks.Unrouted = s.settle, s.unmatched
	s.waitHandlers = waitHandlers(options)
	return s
}

// Launch starts the background work, which ends when the engine drains.
func (s *Service) Launch() {
	s.engine.Errand(s.pruneForever)
	if s.engine.Brokers != nil && !s.options.NoConsume {
		s.engine.Errand(s.consumeForever)
	}
}
