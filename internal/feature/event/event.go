// Package event runs event handlers: on the messages of EVENT tasks, of the API and of brokers.
//
// A message may come any number of times, on several nodes at once. Each action still takes effect once, because its
// entry in the event log commits with its effect, and the store refuses an entry that is already there.
// So nothing is read beforehand: the first try of a message is the common one.
package event

import (
	"cmp"
	"context"
	"time"

	"github.com/attacca-engine/attacca/internal/base/slice"
	"github.com/attacca-engine/attacca/internal/core/state"
	"github.com/attacca-engine/attacca/internal/feature"
	"github.com/attacca-engine/attacca/internal/feature/signal"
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
	host      *feature.Host
	log       *eventLog
	signals   *signal.Service
	options   Options
	consumers consumers

	waitHandlers map[string]*model.EventHandler
	webhooks     Webhooks
}

// New returns a Service, which has joined the hooks of its host.
func New(host *feature.Host, options Options) *Service {
	options.Retention = cmp.Or(options.Retention, DefaultRetention)
	s := &Service{host: host, signals: signal.New(host), options: options, consumers: consumers{wake: make(chan struct{}, 1)}}
	s.log = &eventLog{host: host, rows: feature.NewTable[logRow](host, state.EventLog), marks: feature.NewTable[logRow](host, MarkKind)}
	s.waitHandlers = waitHandlers(options)
	host.Hooks.Event.Add(func(ctx context.Context, event *state.Event) error {
		_, err := s.handle(ctx, event)
		return err
	})
	host.Hooks.EarlyOutcome.Add(s.log.endHold)
	host.Hooks.Unrouted.Add(s.unmatched)
	host.Concerns.Add(s.concerns)
	return s
}

// Run consumes from the brokers, and prunes the log.
func (s *Service) Run(ctx context.Context) error {
	if s.host.Brokers != nil && !s.options.NoConsume {
		s.host.Background(s.consumeForever)
	}
	return s.host.Prune(ctx,
		feature.Expiry{Kind: state.EventLog, Age: s.options.Retention, Spared: string(model.EventHeld)},
		feature.Expiry{Kind: MarkKind, Age: s.options.Retention, Spared: string(model.EventHeld)})
}

// concerns lists the handlers with failures that no replay has mended.
func (s *Service) concerns(ctx context.Context, dismissed feature.Dismissals) ([]model.Concern, error) {
	handlers, err := s.host.Catalog.Handlers(ctx)
	if err != nil {
		return nil, err
	}
	names, err := s.builtinNames(ctx)
	if err != nil {
		return nil, err
	}
	names = append(names, slice.Map(handlers.All, func(handler *model.EventHandler) string { return handler.Name })...)
	return feature.FailureConcerns(ctx, s.host, s.log.rows, string(model.EventFailed), model.ConcernHandlerFailed,
		names, dismissed, func(row *logRow) string {
			keys, err := s.log.maskedIn(ctx, *row)
			if err != nil {
				return "" // the concern stands without it
			}
			return row.shownReason(keys)
		})
}
